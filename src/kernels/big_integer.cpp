#include "kernels/big_integer.h"

#include <openssl/bn.h>

#include <new>

#include "base/data_type.h"

namespace mlv::kernels {
namespace {

BN_CTX* BigIntegerScratch() {
  thread_local const std::unique_ptr<BN_CTX, decltype(&BN_CTX_free)> kScratch(BN_CTX_new(), BN_CTX_free);
  return kScratch.get();
}

void RequireMemory(int outcome) {
  if (outcome <= 0) throw std::bad_alloc();
}

}  // namespace

void BigInteger::Free::operator()(bignum_st* number) const { BN_free(number); }

BigInteger::BigInteger(Int128 number, int exponent) {
  const Int128 magnitude = Absolute(number);
  number_.reset(BN_native2bn(reinterpret_cast<const unsigned char*>(&magnitude), sizeof magnitude, nullptr));
  if (!number_) throw std::bad_alloc();
  BN_set_negative(number_.get(), number < 0 ? 1 : 0);
  constexpr int kDigitsInWord = 18;
  for (; exponent > 0; exponent -= kDigitsInWord) {
    RequireMemory(BN_mul_word(number_.get(), static_cast<BN_ULONG>(PowerOfTen(std::min(exponent, kDigitsInWord)))));
  }
}

BigInteger operator+(const BigInteger& left, const BigInteger& right) {
  BigInteger sum(0);
  RequireMemory(BN_add(sum.number_.get(), left.number_.get(), right.number_.get()));
  return sum;
}

BigInteger operator*(const BigInteger& left, const BigInteger& right) {
  BigInteger product(0);
  RequireMemory(BN_mul(product.number_.get(), left.number_.get(), right.number_.get(), BigIntegerScratch()));
  return product;
}

BigInteger operator/(const BigInteger& left, const BigInteger& right) {
  BigInteger quotient(0);
  RequireMemory(BN_div(quotient.number_.get(), nullptr, left.number_.get(), right.number_.get(), BigIntegerScratch()));
  return quotient;
}

BigInteger operator%(const BigInteger& left, const BigInteger& right) {
  BigInteger rest(0);
  RequireMemory(BN_div(nullptr, rest.number_.get(), left.number_.get(), right.number_.get(), BigIntegerScratch()));
  return rest;
}

BigInteger BigInteger::DividedAndRounded(const BigInteger& divisor) const {
  const bool is_negative = BN_is_negative(number_.get()) != BN_is_negative(divisor.number_.get());
  const BigInteger two(2);
  return (*this * two + divisor * BigInteger(is_negative ? -1 : 1)) / (divisor * two);
}

std::optional<Int128> BigInteger::Narrow() const {
  UInt128 magnitude = 0;
  if (BN_bn2nativepad(number_.get(), reinterpret_cast<unsigned char*>(&magnitude), sizeof magnitude) < 0 ||
      magnitude >= static_cast<UInt128>(PowerOfTen(DataType::kMaxPrecision))) {
    return std::nullopt;
  }
  return BN_is_negative(number_.get()) != 0 ? -static_cast<Int128>(magnitude) : static_cast<Int128>(magnitude);
}

}  // namespace mlv::kernels
