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
  /// Whether the text looks like a code, with something that a number would not keep, such as a leading zero or a plus
  /// sign without a fraction.
  bool is_code = false;
  bool has_exponent = false;
  /// The first byte of what separates thousands, or NUL.
  char group_mark = '\0';
  int exponent = 0;
  /// The number of digits before the point, without leading zeros.
  int whole_digits = 0;
  /// The text before and after the point. `whole` still has its group marks.
  std::string_view whole;
  std::string_view fraction;

  /// Counts the digits after the point, up to the last that is not zero.
  int NeededScale() const;
  /// Returns the unscaled value of a DECIMAL, or nothing unless that type holds every digit.
  std::optional<Int128> ToUnscaled(int precision, int scale) const;
  /// Whether the nearest DOUBLE or FLOAT shows the same digits again. That is so for 0.1, and for what a program
  /// printed from such a number, but not for 9007199254740993.
  bool KeepsDigitsAs(TypeId floating_type) const;
  /// Returns the value, nearly enough to add up a column.
  double Estimate() const;
  /// Spells the number with a decimal point and no group marks.
  std::string ToPlainText() const;
};

/// Parses a number whose `decimal_mark` is a point or a comma. The other of the two, an apostrophe or a space may
/// separate thousands.
std::optional<NumberText> ScanNumber(std::string_view text, char decimal_mark);

/// Parses NaN and the infinities.
std::optional<double> ScanSpecialNumber(std::string_view text);

}  // namespace mlv::formats
