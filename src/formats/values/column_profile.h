#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "formats/values/date_reader.h"
#include "formats/values/number_text.h"

namespace mlv::formats {

/// A summary of the numbers in a column, as they read with one of the two decimal marks.
struct NumberExtent {
  int64_t count = 0;
  int whole_digits = 0;
  int scale = 0;
  /// The digits after the point, not counting trailing zeros.
  int needed_scale = 0;
  int significant_digits = 0;
  /// An estimate of the sum, and how many of its addends are not zero. They serve to detect a row of totals.
  double sum = 0;
  int64_t addends = 0;
  bool has_exponents = false;
  /// Whether some number has digits that a DOUBLE would not keep.
  bool outgrows_double = false;
  /// Whether some number is NaN or an infinity.
  bool has_specials = false;
  bool has_short_fractions = false;
  bool has_groups = false;
  /// Whether a space or a point separates thousands, as it also does the parts of telephone numbers and addresses.
  bool has_doubtful_groups = false;

  /// `value` is the number's estimate.
  void Add(const NumberText& number, double value);
  void Merge(const NumberExtent& other);
};

/// How many values are of one kind, and the first of them.
struct Tally {
  int64_t count = 0;
  std::string example;
  /// The offset of the example's row in its file.
  size_t offset = 0;

  void Add(std::string_view text, size_t row_offset);
  void Merge(const Tally& later);
};

/// What the values of one column could stand for.
struct ColumnProfile {
  /// The number of values that are not blank.
  int64_t total = 0;
  int64_t booleans = 0;
  /// The numbers that were seen, as read with a decimal point and with a decimal comma.
  std::array<NumberExtent, 2> numbers;
  /// How many values are dates under each DateOrder.
  std::array<int64_t, 2> dates{};
  bool has_times = false;
  bool has_zones = false;
  bool needs_order = false;
  /// Whether some date does not start as 2024-05-17 does.
  bool has_local_dates = false;

  /// The values that mean one thing with the first decimal mark or date order, and another with the second.
  Tally ambiguous_numbers;
  Tally ambiguous_dates;
  Tally codes;
  Tally cut_times;
  /// The values that are neither numbers nor dates, though a person would take them for such, as `12 kg` or 03/04/24.
  Tally lookalikes;
  Tally texts;

  void Add(std::string_view text, size_t row_offset, const DateReader& reader);
  /// Adds the profile of rows that come after these.
  void Merge(const ColumnProfile& later);

  int64_t MostNumbers() const { return std::max(numbers[0].count, numbers[1].count); }
  int64_t MostDates() const { return std::max(dates[0], dates[1]); }
};

}  // namespace mlv::formats
