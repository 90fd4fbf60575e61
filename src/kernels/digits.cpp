#include "kernels/digits.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace mlv::kernels {
namespace {

Digits WithoutTrailingZeros(Digits number) {
  number.digits.erase(number.digits.find_last_not_of('0') + 1);
  if (number.digits.empty()) number.point = 0;
  return number;
}

/// Whether dropping the digits from `kept` on, of which there are some, moves the number away from zero.
bool RoundsAway(const Digits& number, int64_t kept, Rounding rounding) {
  if (rounding == Rounding::kCeiling) return !number.is_negative;
  if (rounding == Rounding::kFloor) return number.is_negative;
  if (kept < 0) return false;
  const std::string_view dropped = std::string_view(number.digits).substr(kept);
  if (dropped != "5" || rounding == Rounding::kHalfUp) return dropped[0] >= '5';
  return kept > 0 && (number.digits[kept - 1] - '0') % 2 == 1;
}

}  // namespace

Digits Digits::Of(double number) {
  char buffer[32];
  const std::string_view text(
      std::begin(buffer),
      std::to_chars(std::begin(buffer), std::end(buffer), std::abs(number), std::chars_format::scientific).ptr);
  const size_t exponent = text.find('e');
  std::string digits(text.substr(0, exponent));
  std::erase(digits, '.');
  return WithoutTrailingZeros(
      {std::signbit(number), std::move(digits), std::stoi(std::string(text.substr(exponent + 1))) + 1});
}

Digits Digits::Of(Int128 unscaled, int scale) {
  const std::string digits = FormatDecimal(Absolute(unscaled), 0);
  return WithoutTrailingZeros({unscaled < 0, digits, std::ssize(digits) - scale});
}

Digits Digits::Rounded(int64_t scale, Rounding rounding) const {
  const int64_t kept = point + scale;
  if (digits.empty() || kept >= std::ssize(digits)) return *this;
  Digits rounded{is_negative, digits.substr(0, std::max<int64_t>(kept, 0)), std::max(point, -scale)};
  if (!RoundsAway(*this, kept, rounding)) return WithoutTrailingZeros(rounded);
  rounded.digits.erase(rounded.digits.find_last_not_of('9') + 1);
  if (rounded.digits.empty()) return {is_negative, "1", rounded.point + 1};
  ++rounded.digits.back();
  return rounded;
}

std::string Digits::Whole() const {
  std::string whole = digits;
  whole.resize(std::max<int64_t>(point, 0), '0');
  return whole;
}

std::string Digits::Fraction(size_t fewest) const {
  std::string fraction =
      point < 0 ? std::string(-point, '0') + digits : digits.substr(std::min<size_t>(point, digits.size()));
  fraction.resize(std::max(fraction.size(), fewest), '0');
  return fraction;
}

std::string Digits::ToString() const {
  return digits.empty() ? "0" : fmt::format("{}0.{}e{}", is_negative ? "-" : "", digits, point);
}

std::string GroupDigits(std::string whole, size_t group_size) {
  for (size_t end = whole.size(); group_size > 0 && end > group_size; end -= group_size)
    whole.insert(end - group_size, ",");
  return whole;
}

}  // namespace mlv::kernels
