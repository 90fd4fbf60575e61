#pragma once

#include <memory>
#include <optional>

#include "base/decimal.h"

struct bignum_st;

namespace mlv::kernels {

/// An integer of any size, for the few steps of decimal arithmetic that 128 bits cannot hold.
class BigInteger {
 public:
  /// number * 10^exponent.
  explicit BigInteger(Int128 number, int exponent = 0);

  friend BigInteger operator+(const BigInteger& left, const BigInteger& right);
  friend BigInteger operator*(const BigInteger& left, const BigInteger& right);
  /// These truncate, as C++ does.
  friend BigInteger operator/(const BigInteger& left, const BigInteger& right);
  friend BigInteger operator%(const BigInteger& left, const BigInteger& right);

  /// Rounds half away from zero.
  BigInteger DividedAndRounded(const BigInteger& divisor) const;

  /// Empty when it has more than 38 digits.
  std::optional<Int128> Narrow() const;

 private:
  struct Free {
    void operator()(bignum_st* number) const;
  };
  std::unique_ptr<bignum_st, Free> number_;
};

}  // namespace mlv::kernels
