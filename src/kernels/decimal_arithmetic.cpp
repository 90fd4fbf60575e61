#include "kernels/decimal_arithmetic.h"

#include <algorithm>

#include "kernels/big_integer.h"

namespace mlv::kernels {
namespace {

/// number * 10^exponent, if it fits in 128 bits.
std::optional<Int128> ShiftDigitsLeft(Int128 number, int exponent) {
  if (exponent > DataType::kMaxPrecision || __builtin_mul_overflow(number, PowerOfTen(exponent), &number)) return {};
  return number;
}

}  // namespace

DecimalArithmetic::DecimalArithmetic(int left_scale, int right_scale, const DataType& result)
    : left_scale_(left_scale),
      right_scale_(right_scale),
      common_scale_(std::max(left_scale, right_scale)),
      scale_(result.scale()),
      limit_(PowerOfTen(result.Is(TypeId::kDecimal) ? result.precision() : DataType::kMaxPrecision)),
      left_factor_(PowerOfTen(common_scale_ - left_scale)),
      right_factor_(PowerOfTen(common_scale_ - right_scale)),
      aligns_narrowly_(common_scale_ == scale_ && IsNarrow(left_factor_) && IsNarrow(right_factor_)) {}

std::optional<Int128> DecimalArithmetic::AddWide(Int128 left, Int128 right) const {
  const std::optional<Int128> one = ShiftDigitsLeft(left, common_scale_ - left_scale_);
  const std::optional<Int128> other = ShiftDigitsLeft(right, common_scale_ - right_scale_);
  Int128 sum = 0;
  if (one && other && !__builtin_add_overflow(*one, *other, &sum)) {
    return Fit(DivideRounded(sum, PowerOfTen(common_scale_ - scale_)));
  }
  const BigInteger big = BigInteger(left) * BigInteger(left_factor_) + BigInteger(right) * BigInteger(right_factor_);
  return Fit(big.DividedAndRounded(BigInteger(1, common_scale_ - scale_)).Narrow());
}

std::optional<Int128> DecimalArithmetic::MultiplyWide(Int128 left, Int128 right) const {
  const int dropped = left_scale_ + right_scale_ - scale_;
  Int128 product = 0;
  if (dropped <= DataType::kMaxPrecision && !__builtin_mul_overflow(left, right, &product)) {
    return Fit(dropped == 0 ? product : DivideRounded(product, PowerOfTen(dropped)));
  }
  return Fit((BigInteger(left) * BigInteger(right)).DividedAndRounded(BigInteger(1, dropped)).Narrow());
}

std::optional<Int128> DecimalArithmetic::Divide(Int128 left, Int128 right) const {
  const int shift = scale_ - left_scale_ + right_scale_;
  const std::optional<Int128> dividend = shift >= 0 ? ShiftDigitsLeft(left, shift) : std::nullopt;
  if (dividend) return Fit(DivideRounded(*dividend, right));
  return Fit(BigInteger(left, shift).DividedAndRounded(BigInteger(right, -shift)).Narrow());
}

std::optional<Int128> DecimalArithmetic::WholeQuotient(Int128 left, Int128 right) const {
  const std::optional<Int128> dividend = ShiftDigitsLeft(left, common_scale_ - left_scale_);
  const std::optional<Int128> divisor = ShiftDigitsLeft(right, common_scale_ - right_scale_);
  if (dividend && divisor) return Fit(*dividend / *divisor);
  return (BigInteger(left, common_scale_ - left_scale_) / BigInteger(right, common_scale_ - right_scale_)).Narrow();
}

std::optional<Int128> DecimalArithmetic::Remainder(Int128 left, Int128 right) const {
  const std::optional<Int128> dividend = ShiftDigitsLeft(left, common_scale_ - left_scale_);
  const std::optional<Int128> divisor = ShiftDigitsLeft(right, common_scale_ - right_scale_);
  if (dividend && divisor) return *dividend % *divisor;
  return (BigInteger(left, common_scale_ - left_scale_) % BigInteger(right, common_scale_ - right_scale_)).Narrow();
}

}  // namespace mlv::kernels
