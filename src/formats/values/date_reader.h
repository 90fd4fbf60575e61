#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/datetime_pattern.h"
#include "formats/read_options.h"

namespace mlv::formats {

/// A date, and perhaps a time, as a file spells it.
struct DateText {
  /// The local time, in microseconds since 1970.
  int64_t local = 0;
  /// How far the local time is ahead of UTC, if the text says.
  std::optional<int64_t> offset;
  bool has_time = false;
  /// Whether digits finer than a microsecond were dropped.
  bool is_cut = false;
  /// Whether day and month are both numbers that stand before the year, so that their order matters.
  bool needs_order = false;
};

/// Reads the options' patterns, and otherwise 2024-05-17, 2024/05/17, 17/05/2024, 17.05.2024, 17 May 2024 and
/// May 17, 2024, each with or without a time.
class DateReader {
 public:
  explicit DateReader(const ReadOptions& options);

  /// Parses a date, or returns nothing. `text` must not be empty. An order in the options overrides `order`.
  std::optional<DateText> Read(std::string_view text, DateOrder order) const;

  bool has_patterns() const { return !date_pattern_.empty() || !timestamp_pattern_.empty(); }
  /// The order of day and month that the options or their patterns give.
  std::optional<DateOrder> order() const { return order_; }
  int64_t ToInstant(const DateText& date) const {
    return date.offset ? date.local - *date.offset : zone_.ToInstant(date.local);
  }

 private:
  DatetimePattern date_pattern_;
  DatetimePattern timestamp_pattern_;
  std::optional<DateOrder> order_;
  TimeZone zone_;
};

}  // namespace mlv::formats
