#pragma once

#include <optional>

#include "base/data_type.h"
#include "base/decimal.h"

namespace mlv::kernels {

/// Spark's arithmetic on the unscaled digits of two decimals. Each operation rounds the exact result half away from
/// zero to the result's scale, and returns nothing if that does not fit its precision. A divisor must not be zero.
class DecimalArithmetic {
 public:
  DecimalArithmetic(int left_scale, int right_scale, const DataType& result);

  std::optional<Int128> Add(Int128 left, Int128 right) const {
    if (!IsNarrow(left) || !IsNarrow(right) || !aligns_narrowly_) return AddWide(left, right);
    return Fit(MultiplyNarrow(left, left_factor_) + MultiplyNarrow(right, right_factor_));
  }

  std::optional<Int128> Multiply(Int128 left, Int128 right) const {
    if (!IsNarrow(left) || !IsNarrow(right) || left_scale_ + right_scale_ != scale_) return MultiplyWide(left, right);
    return Fit(MultiplyNarrow(left, right));
  }

  std::optional<Int128> Divide(Int128 left, Int128 right) const;
  /// WholeQuotient and Remainder truncate towards zero. The remainder has the sign of `left`.
  std::optional<Int128> WholeQuotient(Int128 left, Int128 right) const;
  std::optional<Int128> Remainder(Int128 left, Int128 right) const;

 private:
  static bool IsNarrow(Int128 number) { return number == static_cast<int64_t>(number); }
  static Int128 MultiplyNarrow(Int128 left, Int128 right) {
    return Int128{static_cast<int64_t>(left)} * static_cast<int64_t>(right);
  }

  std::optional<Int128> Fit(std::optional<Int128> number) const {
    return number && *number < limit_ && *number > -limit_ ? number : std::nullopt;
  }

  std::optional<Int128> AddWide(Int128 left, Int128 right) const;
  std::optional<Int128> MultiplyWide(Int128 left, Int128 right) const;

  int left_scale_;
  int right_scale_;
  int common_scale_;
  int scale_;
  Int128 limit_;
  /// The powers of ten that bring each operand to the common scale.
  Int128 left_factor_;
  Int128 right_factor_;
  /// Whether addition can take the fast path: both factors fit in 64 bits, and the common scale is the result's.
  bool aligns_narrowly_;
};

}  // namespace mlv::kernels
