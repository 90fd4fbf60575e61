#pragma once

#include <cstdint>
#include <string>

#include "base/decimal.h"

namespace mlv::kernels {

enum class Rounding : uint8_t { kHalfUp, kHalfEven, kCeiling, kFloor };

/// A number in base ten, for rounding and printing it as Java does. Its value is 0.digits * 10^point.
struct Digits {
  bool is_negative = false;
  /// The significant digits, without leading or trailing zeros. Empty for the number zero.
  std::string digits;
  int64_t point = 0;

  /// The shortest digits that read back as this finite number.
  static Digits Of(double number);
  static Digits Of(Int128 unscaled, int scale);

  /// Rounds to `scale` digits after the point, keeping the sign. A negative scale rounds to tens, hundreds and so on.
  Digits Rounded(int64_t scale, Rounding rounding) const;

  /// The digits before the point: none for a number below 1.
  std::string Whole() const;
  /// The digits after the point, filled with zeros to at least `fewest`.
  std::string Fraction(size_t fewest) const;
  /// Spells the number with an exponent, for a parser of numbers to read.
  std::string ToString() const;
};

/// Puts a comma between each group of digits, from the right.
std::string GroupDigits(std::string whole, size_t group_size = 3);

}  // namespace mlv::kernels
