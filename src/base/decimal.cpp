#include "base/decimal.h"

#include <fmt/format.h>

#include <array>
#include <charconv>

#include "base/scanning.h"
#include "base/text.h"

namespace mlv {
namespace {

constexpr int kMostDigits = 38;

constexpr auto kPowersOfTen = [] {
  std::array<Int128, kMostDigits + 1> powers{1};
  for (size_t exponent = 1; exponent < powers.size(); ++exponent) powers[exponent] = powers[exponent - 1] * 10;
  return powers;
}();

/// The digits of a number around its point, and its exponent.
struct DecimalText {
  bool negative = false;
  std::string_view whole;
  std::string_view fraction;
  int64_t exponent = 0;

  int DigitAt(int64_t index) const {
    const auto position = static_cast<size_t>(index);
    if (index < 0 || position >= whole.size() + fraction.size()) return 0;
    return (position < whole.size() ? whole[position] : fraction[position - whole.size()]) - '0';
  }
};

std::optional<DecimalText> SplitDecimalText(std::string_view text) {
  DecimalText parts;
  parts.negative = ConsumeSign(text);
  parts.whole = ConsumeDigits(text);
  if (ConsumePrefix(text, ".")) parts.fraction = ConsumeDigits(text);
  if (parts.whole.empty() && parts.fraction.empty()) return std::nullopt;
  if (ConsumePrefix(text, "e") || ConsumePrefix(text, "E")) {
    const bool negative = ConsumeSign(text);
    const std::string_view digits = ConsumeDigits(text);
    int exponent = 0;
    if (std::from_chars(digits.begin(), digits.end(), exponent).ec != std::errc()) return std::nullopt;
    parts.exponent = negative ? -exponent : exponent;
  }
  if (!text.empty()) return std::nullopt;
  return parts;
}

}  // namespace

Int128 PowerOfTen(int exponent) { return kPowersOfTen.at(static_cast<size_t>(exponent)); }

Int128 DivideRounded(Int128 dividend, Int128 divisor) {
  const Int128 quotient = dividend / divisor;
  const Int128 remainder = Absolute(dividend - (quotient * divisor));
  if (remainder < Absolute(divisor) - remainder) return quotient;
  return quotient + ((dividend < 0) == (divisor < 0) ? 1 : -1);
}

std::optional<Int128> Rescale(Int128 unscaled, int from_scale, int precision, int scale) {
  const int shift = scale - from_scale;
  if (unscaled == 0 || shift < -kMostDigits) return 0;
  if (shift >= 0) {
    if (shift >= precision || !FitsPrecision(unscaled, precision - shift)) return std::nullopt;
    return unscaled * PowerOfTen(shift);
  }
  const Int128 rounded = DivideRounded(unscaled, PowerOfTen(-shift));
  return FitsPrecision(rounded, precision) ? std::optional(rounded) : std::nullopt;
}

std::string FormatDecimal(Int128 unscaled, int scale) {
  std::string text = fmt::format("{:0{}}", Absolute(unscaled), scale + 1);
  if (scale > 0) text.insert(text.size() - static_cast<size_t>(scale), 1, '.');
  return unscaled < 0 ? "-" + text : text;
}

std::optional<Int128> ParseDecimal(std::string_view text, int precision, int scale) {
  const std::optional<DecimalText> parts = SplitDecimalText(Trim(text));
  if (!parts) return std::nullopt;
  const auto digit_count = static_cast<int64_t>(parts->whole.size() + parts->fraction.size());
  const int64_t kept = static_cast<int64_t>(parts->whole.size()) + parts->exponent + scale;
  const Int128 limit = PowerOfTen(precision - 1);
  Int128 unscaled = 0;
  for (int64_t index = 0; index < kept && (index < digit_count || unscaled != 0); ++index) {
    if (unscaled >= limit) return std::nullopt;
    unscaled = (unscaled * 10) + parts->DigitAt(index);
  }
  if (parts->DigitAt(kept) >= 5) ++unscaled;
  if (!FitsPrecision(unscaled, precision)) return std::nullopt;
  return parts->negative ? -unscaled : unscaled;
}

double DecimalToDouble(Int128 unscaled, int scale) {
  // When both numbers are exact as doubles, their quotient is rounded correctly.
  constexpr int kLargestExactPower = 22;
  if (Absolute(unscaled) < (Int128{1} << 53) && scale <= kLargestExactPower) {
    return static_cast<double>(static_cast<int64_t>(unscaled)) / static_cast<double>(PowerOfTen(scale));
  }
  const std::string text = FormatDecimal(unscaled, scale);
  double number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

}  // namespace mlv
