#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace mlv {

using Int128 = __int128_t;
using UInt128 = __uint128_t;

/// Returns 10 to the power of `exponent`, which must be from 0 to 38.
Int128 PowerOfTen(int exponent);

inline Int128 Absolute(Int128 number) { return number < 0 ? -number : number; }
inline bool FitsPrecision(Int128 unscaled, int precision) { return Absolute(unscaled) < PowerOfTen(precision); }

/// Rounds half away from zero, as all of Spark's decimal arithmetic does.
Int128 DivideRounded(Int128 dividend, Int128 divisor);

/// Converts a decimal to another scale, with rounding. Returns nothing if the result exceeds `precision` digits.
std::optional<Int128> Rescale(Int128 unscaled, int from_scale, int precision, int scale);

/// Formats a decimal in plain notation, with exactly `scale` digits after the point.
std::string FormatDecimal(Int128 unscaled, int scale);

/// Parses plain or exponent notation and rounds to `scale`. Returns nothing if the text is invalid or does not fit.
std::optional<Int128> ParseDecimal(std::string_view text, int precision, int scale);

/// Returns the double nearest to the decimal.
double DecimalToDouble(Int128 unscaled, int scale);

}  // namespace mlv
