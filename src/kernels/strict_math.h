#pragma once

#include <bit>
#include <cstdint>
#include <span>

// The functions of Java's StrictMath. Java defines their results by the algorithms of Sun's fdlibm, and the C library's
// differ in the last digit for up to one argument in ten. So the constants and the order of operations here are fixed.
namespace mlv::kernels::strict {

double Exp(double x);
double Expm1(double x);
double Log(double x);
double Log10(double x);
double Log1p(double x);
double Pow(double x, double y);
double Cbrt(double x);
double Hypot(double x, double y);

double Asin(double x);
double Acos(double x);
double Atan(double x);
double Atan2(double y, double x);
double Sinh(double x);
double Cosh(double x);
double Tanh(double x);

/// The upper 32 bits without the sign, by which the algorithms choose among ranges.
inline int32_t HighWord(double x) { return static_cast<int32_t>((std::bit_cast<uint64_t>(x) >> 32U) & 0x7FFFFFFFU); }
inline double FromHighWord(int32_t word) { return std::bit_cast<double>(static_cast<uint64_t>(word) << 32U); }
/// The leading 21 bits, so that the product of two is exact.
inline double Head(double x) { return std::bit_cast<double>(std::bit_cast<uint64_t>(x) & 0xFFFFFFFF00000000U); }

/// Evaluates by Horner's rule. The coefficients start with the constant term.
inline double Polynomial(double x, std::span<const double> coefficients) {
  double sum = coefficients.back();
  for (size_t index = coefficients.size() - 1; index > 0; --index) sum = coefficients[index - 1] + x * sum;
  return sum;
}

}  // namespace mlv::kernels::strict
