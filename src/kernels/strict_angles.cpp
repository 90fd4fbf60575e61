// Inverse trigonometric and hyperbolic functions.
#include <cmath>
#include <numbers>

#include "kernels/strict_math.h"

namespace mlv::kernels::strict {
namespace {

constexpr double kHalfPi = std::numbers::pi / 2;
/// The remainder of pi / 2 beyond kHalfPi.
constexpr double kHalfPiLow = 6.12323399573676603587e-17;

/// asin(x) / x - 1, from the square of an x up to 0.5.
double ArcSineExcess(double square) {
  constexpr double kAbove[] = {1.66666666666666657415e-01,  -3.25565818622400915405e-01, 2.01212532134862925881e-01,
                               -4.00555345006794114027e-02, 7.91534994289814532176e-04,  3.47933107596021167570e-05};
  constexpr double kBelow[] = {1, -2.40339491173441421878e+00, 2.02094576023350569471e+00, -6.88283971605453293030e-01,
                               7.70381505559019352791e-02};
  return square * Polynomial(square, kAbove) / Polynomial(square, kBelow);
}

/// Returns the exact square root of `square` less Head(root), where `root` is the rounded square root.
double RootTail(double square, double root) { return (square - Head(root) * Head(root)) / (root + Head(root)); }

/// The angle `high + low`, plus the arc tangent of a small x.
double AddArcTangent(double high, double low, double x) {
  constexpr double kEven[] = {3.33333333333329318027e-01, 1.42857142725034663711e-01, 9.09088713343650656196e-02,
                              6.66107313738753120669e-02, 4.97687799461593236017e-02, 1.62858201153657823623e-02};
  constexpr double kOdd[] = {-1.99999999998764832476e-01, -1.11111104054623557880e-01, -7.69187620504482999495e-02,
                             -5.83357013379057348645e-02, -3.65315727442169155270e-02};
  const double z = x * x;
  const double w = z * z;
  return high - ((x * (z * Polynomial(w, kEven) + w * Polynomial(w, kOdd)) - low) - x);
}

double AtanOfPositive(double x) {
  if (x < 0.4375) return AddArcTangent(0, 0, x);
  if (x < 0.6875) return AddArcTangent(4.63647609000806093515e-01, 2.26987774529616870924e-17, (2 * x - 1) / (2 + x));
  if (x < 1.1875) return AddArcTangent(kHalfPi / 2, kHalfPiLow / 2, (x - 1) / (x + 1));
  if (x < 2.4375)
    return AddArcTangent(9.82793723247329054082e-01, 1.39033110312309984516e-17, (x - 1.5) / (1 + 1.5 * x));
  return AddArcTangent(kHalfPi, kHalfPiLow, -1 / x);
}

/// Computes half of exp(x), even where exp(x) itself would overflow.
double HalfExp(double x) { return HighWord(x) < 0x40862E42 ? 0.5 * Exp(x) : (0.5 * Exp(0.5 * x)) * Exp(0.5 * x); }

}  // namespace

double Asin(double x) {
  const double size = std::abs(x);
  if (!(size < 1)) return std::asin(x);
  if (size < 0.5) return size < 0x1p-27 ? x : x + x * ArcSineExcess(x * x);
  const double square = (1 - size) * 0.5;
  const double root = std::sqrt(square);
  const double excess = ArcSineExcess(square);
  if (HighWord(x) >= 0x3FEF3333) return std::copysign(kHalfPi - (2 * (root + root * excess) - kHalfPiLow), x);
  const double low = 2 * root * excess - (kHalfPiLow - 2 * RootTail(square, root));
  return std::copysign(kHalfPi / 2 - (low - (kHalfPi / 2 - 2 * Head(root))), x);
}

double Acos(double x) {
  if (!(std::abs(x) < 1)) return std::acos(x);
  if (std::abs(x) < 0.5) return kHalfPi - (x - (kHalfPiLow - x * ArcSineExcess(x * x)));
  const double square = (1 - std::abs(x)) * 0.5;
  const double root = std::sqrt(square);
  if (x < 0) return std::numbers::pi - 2 * (root + (ArcSineExcess(square) * root - kHalfPiLow));
  return 2 * (Head(root) + (ArcSineExcess(square) * root + RootTail(square, root)));
}

double Atan(double x) { return std::copysign(AtanOfPositive(std::abs(x)), x); }

double Atan2(double y, double x) {
  if (x == 0 || y == 0 || !std::isfinite(x) || !std::isfinite(y)) return std::atan2(y, x);
  const double angle = AtanOfPositive(std::abs(y / x));
  return std::copysign(x > 0 ? angle : std::numbers::pi - (angle - 2 * kHalfPiLow), y);
}

double Sinh(double x) {
  const double size = std::abs(x);
  if (size < 0x1p-28) return x;
  if (size >= 22) return std::copysign(HalfExp(size), x);
  const double t = Expm1(size);
  return std::copysign(0.5 * (size < 1 ? 2 * t - t * t / (t + 1) : t + t / (t + 1)), x);
}

double Cosh(double x) {
  const double size = std::abs(x);
  if (size >= 22) return HalfExp(size);
  if (HighWord(x) >= 0x3FD62E43) return 0.5 * Exp(size) + 0.5 / Exp(size);
  const double t = Expm1(size);
  return 1 + (t * t) / (2 * (1 + t));
}

double Tanh(double x) {
  const double size = std::abs(x);
  if (size >= 22) return std::copysign(1, x);
  if (size >= 1) return std::copysign(1 - 2 / (Expm1(2 * size) + 2), x);
  const double t = Expm1(-2 * size);
  return std::copysign(t / (t + 2), x);
}

}  // namespace mlv::kernels::strict
