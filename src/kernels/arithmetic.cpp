// DuckDB raises an error where Spark's integers wrap around or its decimals give NULL, and divides by other rules.
#include <fmt/format.h>

#include <cmath>

#include "base/error_code.h"
#include "base/value_text.h"
#include "kernels/decimal_arithmetic.h"
#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

enum class Operation : uint8_t { kAdd, kSubtract, kMultiply, kDivide, kWholeQuotient, kRemainder, kPositiveRemainder };

[[gnu::cold]] std::nullopt_t RefuseDivisionByZero(const KernelCall& call) {
  if (call.mode != CastMode::kAnsi) return std::nullopt;
  throw Error({.code = ErrorCode::kDivideByZero,
               .message = "division by zero",
               .hint = "try_divide and try_mod give NULL instead."});
}

[[gnu::cold]] std::nullopt_t RefuseOverflow(ErrorCode code, const KernelCall& call) {
  return call.Refuse(code, fmt::format("the result of a calculation does not fit in {}", call.result.ToSql()));
}

[[gnu::cold]] std::optional<int64_t> OverflowedInteger(Int128 exact, const KernelCall& call) {
  if (call.mode == CastMode::kLegacy) return WrapIntegral(exact, call.result.id());
  return RefuseOverflow(ErrorCode::kArithmeticOverflow, call);
}

std::optional<int64_t> FitInteger(Int128 exact, const KernelCall& call) {
  return FitsIntegral(exact, call.result.id()) ? static_cast<int64_t>(exact) : OverflowedInteger(exact, call);
}

template <Operation Kind>
class IntegerOperation {
 public:
  explicit IntegerOperation(const KernelCall& call)
      : largest_((Int128{1} << ((8 << (static_cast<int>(call.result.id()) - static_cast<int>(TypeId::kByte))) - 1)) -
                 1) {}

  std::optional<int64_t> operator()(const Arguments& arguments) const {
    const int64_t right = arguments.Integer(1);
    if (Kind >= Operation::kDivide && right == 0) return RefuseDivisionByZero(arguments.call());
    const Int128 exact = Calculate(arguments.Integer(0), right, arguments.call());
    if (exact > largest_ || exact < -largest_ - 1) return OverflowedInteger(exact, arguments.call());
    return static_cast<int64_t>(exact);
  }

 private:
  static Int128 Calculate(int64_t left, int64_t right, const KernelCall& call) {
    if (Kind == Operation::kAdd) return Int128{left} + right;
    if (Kind == Operation::kSubtract) return Int128{left} - right;
    if (Kind == Operation::kMultiply) return Int128{left} * right;
    // The processor traps on the smallest integer divided by -1.
    if (Kind == Operation::kWholeQuotient) return right == -1 ? -Int128{left} : left / right;
    const int64_t rest = right == -1 ? 0 : left % right;
    if (Kind == Operation::kRemainder || rest >= 0) return rest;
    return WrapIntegral(Int128{rest} + right, std::max(call.result.id(), TypeId::kInt)) % right;
  }

  Int128 largest_;
};

template <Operation Kind>
class DecimalOperation {
 public:
  explicit DecimalOperation(const KernelCall& call)
      : arithmetic_(call.arguments[0].scale(), call.arguments[1].scale(), call.result) {}

  std::optional<Int128> operator()(const Arguments& arguments) const {
    const KernelCall& call = arguments.call();
    const Int128 right = arguments.Unscaled(1);
    if (Kind >= Operation::kDivide && right == 0) return RefuseDivisionByZero(call);
    const std::optional<Int128> result = Calculate(arguments.Unscaled(0), right, call);
    if (!result) return RefuseOverflow(ErrorCode::kNumericOutOfRange, call);
    return Kind == Operation::kWholeQuotient ? WrapIntegral(*result, TypeId::kLong) : *result;
  }

 private:
  std::optional<Int128> Calculate(Int128 left, Int128 right, const KernelCall& call) const {
    if (Kind == Operation::kAdd) return arithmetic_.Add(left, right);
    if (Kind == Operation::kSubtract) return arithmetic_.Add(left, -right);
    if (Kind == Operation::kMultiply) return arithmetic_.Multiply(left, right);
    if (Kind == Operation::kDivide) return arithmetic_.Divide(left, right);
    if (Kind == Operation::kWholeQuotient) return arithmetic_.WholeQuotient(left, right);
    const std::optional<Int128> rest = arithmetic_.Remainder(left, right);
    if (Kind == Operation::kRemainder || *rest >= 0 || right < 0) return rest;
    return DecimalArithmetic(call.result.scale(), call.arguments[1].scale(), call.result).Add(*rest, right);
  }

  DecimalArithmetic arithmetic_;
};

/// Computes a quotient or remainder of floats. Their other operations need no kernel, since DuckDB's match Spark's.
template <Operation Kind>
std::optional<double> DivideFloating(const Arguments& arguments) {
  const double right = arguments.Floating(1);
  if (right == 0) return RefuseDivisionByZero(arguments.call());
  if (Kind == Operation::kDivide) return arguments.Floating(0) / right;
  const double rest = std::fmod(arguments.Floating(0), right);
  if (Kind == Operation::kRemainder || !(rest < 0)) return rest;
  return std::fmod(arguments.type(0).Is(TypeId::kFloat) ? static_cast<float>(rest + right) : rest + right, right);
}

template <Operation Kind>
KernelBody Calculation(const KernelCall& call) {
  if (call.arguments[0].Is(TypeId::kDecimal)) return StrictObject<DecimalOperation<Kind>>(call);
  if (call.arguments[0].IsFloating()) return Strict<DivideFloating<Kind>>(call);
  return StrictObject<IntegerOperation<Kind>>(call);
}

std::optional<int64_t> NegateInteger(const Arguments& arguments) {
  return FitInteger(-arguments.Unscaled(0), arguments.call());
}

std::optional<int64_t> AbsoluteInteger(const Arguments& arguments) {
  return FitInteger(Absolute(arguments.Unscaled(0)), arguments.call());
}

/// Narrows a sum to its result type. DuckDB sums in 128 bits, whatever the type.
std::optional<Int128> FitSum(const Arguments& arguments) {
  const KernelCall& call = arguments.call();
  const Int128 sum = arguments.Unscaled(0);
  if (!call.result.Is(TypeId::kDecimal)) return FitInteger(sum, call);
  if (!FitsPrecision(sum, call.result.precision())) return RefuseOverflow(ErrorCode::kArithmeticOverflow, call);
  return sum;
}

/// Takes the sum of some decimals and their count.
std::optional<Int128> AverageDecimals(const Arguments& arguments) {
  constexpr int kDigitsInDouble = 15;
  const KernelCall& call = arguments.call();
  const int scale = arguments.type(0).scale();
  std::optional<Int128> average;
  if (call.result.precision() <= kDigitsInDouble) {
    // Spark's optimiser takes this way through doubles, which can round a tie differently.
    const double unscaled = static_cast<double>(arguments.Unscaled(0)) / static_cast<double>(arguments.Integer(1));
    average = DoubleToDecimal(unscaled / static_cast<double>(PowerOfTen(scale)), call.result.precision(),
                              call.result.scale());
  } else if (FitsPrecision(arguments.Unscaled(0), DataType::kMaxPrecision)) {
    average = DecimalArithmetic(scale, 0, call.result).Divide(arguments.Unscaled(0), arguments.Integer(1));
  }
  if (!average) return RefuseOverflow(ErrorCode::kArithmeticOverflow, call);
  return average;
}

constexpr Kernel kArithmeticKernels[] = {
    {"add", Calculation<Operation::kAdd>, Raises::kInAnsiMode},
    {"try_add", Calculation<Operation::kAdd>, Raises::kNever},
    {"subtract", Calculation<Operation::kSubtract>, Raises::kInAnsiMode},
    {"try_subtract", Calculation<Operation::kSubtract>, Raises::kNever},
    {"multiply", Calculation<Operation::kMultiply>, Raises::kInAnsiMode},
    {"try_multiply", Calculation<Operation::kMultiply>, Raises::kNever},
    {"divide", Calculation<Operation::kDivide>, Raises::kInAnsiMode},
    {"try_divide", Calculation<Operation::kDivide>, Raises::kNever},
    {"whole_quotient", Calculation<Operation::kWholeQuotient>, Raises::kInAnsiMode},
    {"remainder", Calculation<Operation::kRemainder>, Raises::kInAnsiMode},
    {"try_remainder", Calculation<Operation::kRemainder>},
    {"positive_remainder", Calculation<Operation::kPositiveRemainder>, Raises::kInAnsiMode},
    {"negate", Strict<NegateInteger>, Raises::kInAnsiMode},
    {"absolute", Strict<AbsoluteInteger>, Raises::kInAnsiMode},
    {"fit_sum", Strict<FitSum>, Raises::kInAnsiMode},
    {"try_fit_sum", Strict<FitSum>},
    {"average", Strict<AverageDecimals>, Raises::kInAnsiMode},
    {"try_average", Strict<AverageDecimals>},
};

}  // namespace

KernelTable ArithmeticKernels() { return kArithmeticKernels; }

}  // namespace mlv::kernels
