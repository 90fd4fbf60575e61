#pragma once

#include <memory>
#include <optional>

#include "base/decimal.h"

struct bignum_st;

namespace mlv::kernels {

/// An integer of any size, for the few steps of decimal arithmetic that 128 bits cannot hold.
class BigInteger {
 public:
  /// Makes number * 10^exponent. A negative exponent counts as 0.
  explicit BigInteger(Int128 number, int exponent = 0);

  friend BigInteger operator+(const BigInteger& left, const BigInteger& right);
  friend BigInteger operator*(const BigInteger& left, const BigInteger& right);
  /// Division and remainder truncate towards zero, as in C++.
  friend BigInteger operator/(const BigInteger& left, const BigInteger& right);
  friend BigInteger operator%(const BigInteger& left, const BigInteger& right);

  /// Rounds half away from zero.
  BigInteger DividedAndRounded(const BigInteger& divisor) const;

  /// Returns the number in 128 bits, or nothing if it has more than 38 digits.
  std::optional<Int128> Narrow() const;

 private:
  struct Free {
    void operator()(bignum_st* number) const;
  };
  std::unique_ptr<bignum_st, Free> number_;
};

}  // namespace mlv::kernels
