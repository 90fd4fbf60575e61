// DuckDB raises errors outside a function's domain, where Spark gives NaN or NULL.
#include <cmath>
#include <numbers>

#include "kernels/rows.h"
#include "kernels/strict_math.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

template <double (*Function)(double)>
double OfOneDouble(const Arguments& arguments) {
  return Function(arguments.Floating(0));
}

template <double (*Function)(double, double)>
double OfTwoDoubles(const Arguments& arguments) {
  return Function(arguments.Floating(0), arguments.Floating(1));
}

template <double (*Function)(double), int Bound = 0>
std::optional<double> Logarithm(const Arguments& arguments) {
  return arguments.Floating(0) <= Bound ? std::nullopt : std::optional(Function(arguments.Floating(0)));
}

std::optional<double> LogarithmToBase(const Arguments& arguments) {
  if (arguments.Floating(0) <= 0 || arguments.Floating(1) <= 0) return std::nullopt;
  return strict::Log(arguments.Floating(1)) / strict::Log(arguments.Floating(0));
}

double BinaryLogarithm(double x) { return strict::Log(x) / std::numbers::ln2; }
double Signum(double x) { return x == 0 || std::isnan(x) ? x : std::copysign(1, x); }
double NearestWhole(double x) { return std::rint(x); }
double SquareRoot(double x) { return std::sqrt(x); }
double Sine(double x) { return std::sin(x); }
double Cosine(double x) { return std::cos(x); }
double Tangent(double x) { return std::tan(x); }
double Cotangent(double x) { return 1 / std::tan(x); }
double Secant(double x) { return 1 / std::cos(x); }
double Cosecant(double x) { return 1 / std::sin(x); }
/// Adding zero turns -0.0 into 0.0.
double AngleOfPoint(double y, double x) { return strict::Atan2(y + 0.0, x + 0.0); }
double InverseSinh(double x) { return std::isinf(x) ? x : strict::Log(x + std::sqrt(x * x + 1)); }
double InverseCosh(double x) { return strict::Log(x + std::sqrt(x * x - 1)); }
double InverseTanh(double x) { return 0.5 * (strict::Log1p(x) - strict::Log1p(-x)); }

std::optional<int64_t> Factorial(const Arguments& arguments) {
  if (arguments.Integer(0) < 0 || arguments.Integer(0) > 20) return std::nullopt;
  int64_t product = 1;
  for (int64_t factor = arguments.Integer(0); factor > 1; --factor) product *= factor;
  return product;
}

std::optional<int64_t> WidthBucket(const Arguments& arguments) {
  const double number = arguments.Floating(0);
  const double first = arguments.Floating(1);
  const double last = arguments.Floating(2);
  const int64_t buckets = arguments.Integer(3);
  const bool has_range = std::isfinite(first) && std::isfinite(last) && first != last;
  if (buckets <= 0 || buckets == INT64_MAX || std::isnan(number) || !has_range) return std::nullopt;
  if (first < last ? number < first : number > first) return 0;
  if (first < last ? number >= last : number <= last) return buckets + 1;
  const double passed = static_cast<double>(buckets) * (number - first) / (last - first);
  return WrapIntegral(Int128{CastValue(Value(passed), {TypeId::kDouble, TypeId::kLong}).integer()} + 1, TypeId::kLong);
}

constexpr Kernel kMathKernels[] = {
    {"rint", Strict<OfOneDouble<NearestWhole>>},
    {"signum", Strict<OfOneDouble<Signum>>},
    {"sqrt", Strict<OfOneDouble<SquareRoot>>, Raises::kNever},
    {"cbrt", Strict<OfOneDouble<strict::Cbrt>>},
    {"power", Strict<OfTwoDoubles<strict::Pow>>, Raises::kNever},
    {"exp", Strict<OfOneDouble<strict::Exp>>, Raises::kNever},
    {"expm1", Strict<OfOneDouble<strict::Expm1>>},
    {"ln", Strict<Logarithm<strict::Log>>, Raises::kNever},
    {"log", Strict<LogarithmToBase>, Raises::kNever},
    {"log2", Strict<Logarithm<BinaryLogarithm>>, Raises::kNever},
    {"log10", Strict<Logarithm<strict::Log10>>, Raises::kNever},
    {"log1p", Strict<Logarithm<strict::Log1p, -1>>},
    {"sin", Strict<OfOneDouble<Sine>>},
    {"cos", Strict<OfOneDouble<Cosine>>},
    {"tan", Strict<OfOneDouble<Tangent>>},
    {"cot", Strict<OfOneDouble<Cotangent>>},
    {"sec", Strict<OfOneDouble<Secant>>},
    {"csc", Strict<OfOneDouble<Cosecant>>},
    {"asin", Strict<OfOneDouble<strict::Asin>>},
    {"acos", Strict<OfOneDouble<strict::Acos>>},
    {"atan", Strict<OfOneDouble<strict::Atan>>},
    {"atan2", Strict<OfTwoDoubles<AngleOfPoint>>},
    {"hypot", Strict<OfTwoDoubles<strict::Hypot>>},
    {"sinh", Strict<OfOneDouble<strict::Sinh>>},
    {"cosh", Strict<OfOneDouble<strict::Cosh>>},
    {"tanh", Strict<OfOneDouble<strict::Tanh>>},
    {"asinh", Strict<OfOneDouble<InverseSinh>>},
    {"acosh", Strict<OfOneDouble<InverseCosh>>},
    {"atanh", Strict<OfOneDouble<InverseTanh>>},
    {"factorial", Strict<Factorial>},
    {"width_bucket", Strict<WidthBucket>},
};

}  // namespace

KernelTable MathKernels() { return kMathKernels; }

}  // namespace mlv::kernels
