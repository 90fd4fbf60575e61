// Exponentials, logarithms, powers and roots. A pair `high` and `low` stands for their exact sum.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/strict_math.h"

namespace mlv::kernels::strict {
namespace {

constexpr double kLn2High = 6.93147180369123816490e-01;
constexpr double kLn2Low = 1.90821492927058770002e-10;
constexpr double kLargestExponent = 7.09782712893383973096e+02;
constexpr double kExpTerms[] = {1.66666666666666019037e-01, -2.77777777770155933842e-03, 6.61375632143793436117e-05,
                                -1.65339022054652515390e-06, 4.13813679705723846039e-08};
constexpr double kLogTerms[] = {6.666666666666735130e-01, 3.999999999940941908e-01, 2.857142874366239149e-01,
                                2.222219843214978396e-01, 1.818357216161805012e-01, 1.531383769920937332e-01,
                                1.479819860511658591e-01};

struct ExactSum {
  double high = 0;
  double low = 0;
};

/// x = twos * ln 2 + high - low.
struct ReducedExponent {
  int twos = 0;
  double high = 0;
  double low = 0;
};

ReducedExponent ReduceExponent(double x) {
  if (HighWord(x) <= 0x3FD62E42) return {.high = x};
  const int twos = static_cast<int>(HighWord(x) < 0x3FF0A2B2 ? std::copysign(1, x)
                                                             : std::numbers::log2e * x + std::copysign(0.5, x));
  return {twos, x - twos * kLn2High, twos * kLn2Low};
}

/// x = 2^twos * fraction, with the fraction from 1 up to 2. `bits` are its first 20 after the point.
struct BinaryParts {
  int twos;
  double fraction;
  int32_t bits;
};

BinaryParts SplitBinary(double x) {
  int exponent = 0;
  const double fraction = 2 * std::frexp(x, &exponent);
  return {exponent - 1, fraction, HighWord(fraction) & 0xFFFFF};
}

/// The number must be so near 1 that four terms of the series are enough.
ExactSum Log2NearOne(double x) {
  const double t = x - 1;
  const double w = (t * t) * (0.5 - t * (1.0 / 3 - t * 0.25));
  const double u = 1.44269502162933349609e+00 * t;
  const double v = t * 1.92596299112661746887e-08 - w * std::numbers::log2e;
  return {Head(u + v), v - (Head(u + v) - u)};
}

/// Expands around 1 or 1.5, in s = (x - centre) / (x + centre).
ExactSum PreciseLog2(double x) {
  constexpr double kTerms[] = {5.99999999999994648725e-01, 4.28571428578550184252e-01, 3.33333329818377432918e-01,
                               2.72728123808534006489e-01, 2.30660745775561754067e-01, 2.06975017800338417784e-01};
  auto [twos, fraction, bits] = SplitBinary(x);
  const bool is_near_two = bits >= 0xBB67A;
  const bool is_middle = bits > 0x3988E && !is_near_two;
  if (is_near_two) fraction /= 2;
  if (is_near_two) ++twos;
  const double centre = is_middle ? 1.5 : 1;
  const ExactSum of_centre = is_middle ? ExactSum{5.84962487220764160156e-01, 1.35003920212974897128e-08} : ExactSum{};

  const double inverse = 1 / (fraction + centre);
  const double s = (fraction - centre) * inverse;
  const double s_high = Head(s);
  const double divisor = FromHighWord(((HighWord(fraction) >> 1) | 0x20000000) + 0x80000 + (is_middle ? 1 << 18 : 0));
  const double s_low = inverse * (((fraction - centre) - s_high * divisor) - s_high * (fraction - (divisor - centre)));
  const double tail = (s * s) * (s * s) * Polynomial(s * s, kTerms) + s_low * (s_high + s);
  const double series_high = Head(3 + s_high * s_high + tail);
  const double series_low = tail - ((series_high - 3) - s_high * s_high);
  const double u = s_high * series_high;
  const double v = s_low * series_high + series_low * s;
  const double product = Head(u + v);
  // Times 2 / (3 ln 2).
  const double high = 9.61796700954437255859e-01 * product;
  const double low =
      -7.02846165095275826516e-09 * product + (v - (product - u)) * 9.61796693925975554329e-01 + of_centre.low;
  const double head = Head(((high + low) + of_centre.high) + twos);
  return {head, low - (((head - twos) - of_centre.high) - high)};
}

double PreciseExp2(ExactSum exponent) {
  const double whole = exponent.high + exponent.low;
  if (whole > 1025) return INFINITY;
  if (whole < -1076) return 0;
  const int twos = HighWord(whole) > 0x3FE00000 ? static_cast<int>(std::round(whole)) : 0;
  const double high = exponent.high - twos;
  const double head = Head(exponent.low + high);
  const double u = head * 6.93147182464599609375e-01;
  const double v = (exponent.low - (head - high)) * std::numbers::ln2 + head * -1.90465429995776804525e-09;
  const double z = u + v;
  const double error = v - (z - u);
  const double c = z - (z * z) * Polynomial(z * z, kExpTerms);
  return std::ldexp(1 - (((z * c) / (c - 2) - (error + z * error)) - z), twos);
}

}  // namespace

double Exp(double x) {
  if (!(x <= kLargestExponent && x >= -7.45133219101941108420e+02)) return std::exp(x);
  if (HighWord(x) < 0x3E300000) return 1 + x;
  const auto [twos, high, low] = ReduceExponent(x);
  const double r = high - low;
  const double c = r - (r * r) * Polynomial(r * r, kExpTerms);
  return std::ldexp(1 - ((low - (r * c) / (2 - c)) - high), twos);
}

double Expm1(double x) {
  constexpr double kTerms[] = {1,
                               -3.33333333333331316428e-02,
                               1.58730158725481460165e-03,
                               -7.93650757867487942473e-05,
                               4.00821782732936239552e-06,
                               -2.01099218183624371326e-07};
  if (!(x <= kLargestExponent && x > -39)) return std::expm1(x);
  if (HighWord(x) < 0x3C900000) return x;
  const auto [twos, high, low] = ReduceExponent(x);
  const double r = high - low;
  const double lost = (high - r) - low;
  const double half_square = r * (0.5 * r);
  const double series = Polynomial(half_square, kTerms);
  const double t = 3 - series * (0.5 * r);
  const double quotient = half_square * ((series - t) / (6 - r * t));
  const double e = (r * (quotient - lost) - lost) - half_square;
  if (twos == 0) return r - e;
  if (twos == -1) return 0.5 * (r - e) - 0.5;
  if (twos == 1) return r < -0.25 ? -2 * (e - (r + 0.5)) : 1 + 2 * (r - e);
  if (twos < 0 || twos > 56) return std::ldexp(1 - (e - r), twos) - 1;
  const double one = std::ldexp(1, -twos);
  return std::ldexp(twos < 20 ? (1 - one) - (e - r) : (r - (e + one)) + 1, twos);
}

double Log(double x) {
  if (!(x > 0) || std::isinf(x)) return std::log(x);
  const auto [exponent, fraction, bits] = SplitBinary(x);
  const bool is_past_root_of_two = bits >= 0x6A09C;
  const double twos = is_past_root_of_two ? exponent + 1 : exponent;
  const double f = (is_past_root_of_two ? fraction / 2 : fraction) - 1;
  if (((bits + 2) & 0xFFFFF) < 3) return twos * kLn2High - ((f * f * (0.5 - (1.0 / 3) * f) - twos * kLn2Low) - f);
  const double s = f / (2 + f);
  const double z = s * s;
  const double w = z * z;
  const double series = z * (kLogTerms[0] + w * (kLogTerms[2] + w * (kLogTerms[4] + w * kLogTerms[6]))) +
                        w * (kLogTerms[1] + w * (kLogTerms[3] + w * kLogTerms[5]));
  if (bits < 0x6147A || bits > 0x6B851) return twos * kLn2High - ((s * (f - series) - twos * kLn2Low) - f);
  const double half_square = 0.5 * f * f;
  return twos * kLn2High - ((half_square - (s * (half_square + series) + twos * kLn2Low)) - f);
}

double Log10(double x) {
  if (!(x > 0) || std::isinf(x)) return std::log10(x);
  const int twos = std::ilogb(x) + (x < 1 ? 1 : 0);
  return (twos * 3.69423907715893078616e-13 + std::numbers::log10e * Log(std::ldexp(x, -twos))) +
         twos * 3.01029995663611771306e-01;
}

double Log1p(double x) {
  if (!(x > -1) || std::isinf(x)) return std::log1p(x);
  if (HighWord(x) < 0x3E200000) return HighWord(x) < 0x3C900000 ? x : x - x * x * 0.5;
  int twos = 0;
  double f = x;
  double lost = 0;
  bool is_tiny = false;
  if (HighWord(x) >= (x > 0 ? 0x3FDA827A : 0x3FD2BEC4)) {
    const double sum = x < 0x1p53 ? 1 + x : x;
    const auto [exponent, fraction, bits] = SplitBinary(sum);
    const bool is_past_root_of_two = bits >= 0x6A09E;
    twos = is_past_root_of_two ? exponent + 1 : exponent;
    f = (is_past_root_of_two ? fraction / 2 : fraction) - 1;
    if (x < 0x1p53 && twos != 0) lost = (exponent > 0 ? 1 - (sum - x) : x - (sum - 1)) / sum;
    is_tiny = bits == 0 || bits > 0xFFFFC;
  }
  const double half_square = 0.5 * f * f;
  const double low = twos * kLn2Low + lost;
  if (is_tiny) return twos * kLn2High - ((half_square * (1 - (2.0 / 3) * f) - low) - f);
  const double s = f / (2 + f);
  return twos * kLn2High - ((half_square - (s * (half_square + (s * s) * Polynomial(s * s, kLogTerms)) + low)) - f);
}

double Pow(double x, double y) {
  const double size = std::abs(x);
  if (size == 1 && !std::isfinite(y)) return NAN;
  if (y == 2) return x * x;
  if (std::abs(y) == 1) return y == 1 ? x : 1 / x;
  if (y == 0.5 && x > 0) return std::sqrt(x);
  const bool is_huge = HighWord(y) > 0x41E00000;
  const bool has_trivial_result = size == 0 || size == 1 || y == 0 || !std::isfinite(x) || !std::isfinite(y) ||
                                  (x < 0 && y != std::trunc(y)) || (is_huge && std::abs(size - 1) > 0x1p-20);
  if (has_trivial_result) return std::pow(x, y);
  const ExactSum logarithm = is_huge ? Log2NearOne(size) : PreciseLog2(size);
  const double power = PreciseExp2({Head(y) * logarithm.high, (y - Head(y)) * logarithm.high + y * logarithm.low});
  return x < 0 && std::fmod(y, 2) != 0 ? -power : power;
}

double Cbrt(double x) {
  if (x == 0 || !std::isfinite(x)) return x;
  if (!std::isnormal(x)) return Cbrt(x * 0x1p54) * 0x1p-18;
  const double size = std::abs(x);
  // A guess of 5 bits, a rational step to 23, and one of Newton's to 53.
  double root = FromHighWord(HighWord(size) / 3 + 715094163);
  const double s = 19.0 / 35 + (root * root / size) * root;
  root *= 5.0 / 14 + (45.0 / 28) / (s + 99.0 / 70 + (-864.0 / 1225) / s);
  root = FromHighWord(HighWord(root) + 1);
  const double quotient = size / (root * root);
  return std::copysign(root + root * ((quotient - root) / (root + root + quotient)), x);
}

double Hypot(double x, double y) {
  if (!std::isfinite(x) || !std::isfinite(y) || x == 0 || y == 0) return std::hypot(x, y);
  const int twos = std::max(std::ilogb(x), std::ilogb(y));
  const double a = std::ldexp(std::max(std::abs(x), std::abs(y)), -twos);
  const double b = std::ldexp(std::min(std::abs(x), std::abs(y)), -twos);
  const double gap = a - b;
  const double square =
      gap > b ? Head(a) * Head(a) + (b * b + (a - Head(a)) * (a + Head(a)))
              : Head(2 * a) * Head(b) + (gap * gap + (Head(2 * a) * (b - Head(b)) + (2 * a - Head(2 * a)) * b));
  return std::ldexp(std::sqrt(square), twos);
}

}  // namespace mlv::kernels::strict
