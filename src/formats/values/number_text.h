#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/data_type.h"
#include "base/decimal.h"

namespace mlv::formats {

/// The parts of a number as a file spells it.
struct NumberText {
  bool is_negative = false;
  /// It has a leading zero, or a plus sign and no fraction, which a number would not keep.
  bool is_code = false;
  bool has_exponent = false;
  /// The first byte of what separates thousands, or NUL.
  char group_mark = '\0';
  int exponent = 0;
  /// Leading zeros do not count.
  int whole_digits = 0;
  /// The whole part still has its group marks.
  std::string_view whole;
  std::string_view fraction;

  /// The digits after the point, up to the last that is not zero.
  int NeededScale() const;
  /// Empty unless the decimal holds every digit.
  std::optional<Int128> ToUnscaled(int precision, int scale) const;
  /// Whether the nearest DOUBLE or FLOAT shows the same digits again. That is so for 0.1, and for what a program
  /// printed from such a number, but not for 9007199254740993.
  bool KeepsDigitsAs(TypeId floating_type) const;
  /// Near enough to add up a column.
  double Estimate() const;
  /// Spells the number with a decimal point and no group marks.
  std::string ToPlainText() const;
};

/// `decimal_mark` is a point or a comma. The other, an apostrophe or a space may separate thousands.
std::optional<NumberText> ScanNumber(std::string_view text, char decimal_mark);

/// NaN and the infinities.
std::optional<double> ScanSpecialNumber(std::string_view text);

}  // namespace mlv::formats
