#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/data_type.h"
#include "base/decimal.h"

namespace mlv {

/// A format of Spark's `to_number` and `to_char`, such as "S$999,099.99".
class NumberPattern {
 public:
  /// Parses a format. Throws kTypeMismatch if it is malformed.
  static NumberPattern Compile(std::string_view format);

  /// Returns the DECIMAL type that has as many digits as the format.
  DataType type() const;

  /// Returns the number as an unscaled decimal of type(), or nothing if the text does not match the format.
  std::optional<Int128> Parse(std::string_view text) const;
  /// Formats a decimal. If it has too many digits on either side of the point, all digits are written as #.
  std::string Format(Int128 unscaled, int scale) const;

 private:
  // The marks before the digits. Here and in `after_`, S is either sign, M a minus, and < > enclose a negative number.
  std::string before_;
  /// The pattern before the point: commas, 0 for a required digit, and 9 for an optional one.
  std::string whole_;
  bool has_point_ = false;
  int scale_ = 0;
  std::string after_;
};

}  // namespace mlv
