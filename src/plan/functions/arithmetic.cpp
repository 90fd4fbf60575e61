#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "plan/coercion.h"
#include "plan/functions/families.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

bool HasOperandOfTime(const CallSite& call) {
  return std::ranges::any_of(call.arguments, [](const ExpressionPtr& operand) {
    return operand->type.IsDatetime() || operand->type.IsInterval() || operand->type.Is(TypeId::kCalendarInterval);
  });
}

/// Resolves arithmetic on dates, timestamps and intervals to the internal function "time" + name, such as "time+". With
/// a calendar interval, the function is "calendar" + name.
ExpressionPtr ResolveOnTimes(CallSite& call) {
  const bool has_calendar = std::ranges::count(TypesOf(call.arguments), TypeId::kCalendarInterval, &DataType::id) > 0;
  const FunctionSpec* on_times =
      FindFunction(fmt::format("{}{}", has_calendar ? "calendar" : "time", call.function->name));
  if (on_times == nullptr && has_calendar) ThrowUnsupported(fmt::format("{} of a calendar interval", Quote(call.name)));
  if (on_times == nullptr) ThrowBadArguments(call, "it needs numbers");
  call.function = on_times;
  return ResolveCall(call);
}

ExpressionPtr PromoteOperands(CallSite& call) {
  if (call.arguments.size() != 2) return nullptr;
  if (HasOperandOfTime(call)) return ResolveOnTimes(call);
  CoerceForArithmetic(call.arguments[0], call.arguments[1], call.settings);
  return nullptr;
}

/// Leaves integers and floats to the signature, so that they are cast straight to DOUBLE and not by way of FLOAT.
ExpressionPtr PromoteForDivision(CallSite& call) {
  const bool are_plain = std::ranges::all_of(call.arguments, [](const ExpressionPtr& operand) {
    return operand->type.IsIntegral() || operand->type.IsFloating();
  });
  return are_plain ? nullptr : PromoteOperands(call);
}

ExpressionPtr PromoteForWholeQuotient(CallSite& call) {
  if (ExpressionPtr on_times = PromoteOperands(call)) return on_times;
  for (ExpressionPtr& operand : call.arguments) {
    if (operand->type.IsIntegral()) operand = Coerce(operand, TypeId::kLong, call.settings);
  }
  return nullptr;
}

int WholeDigits(const DataType& type) { return type.precision() - type.scale(); }

ExpressionPtr SizeDecimalSum(CallSite& call) {
  const DataType& left = call.arguments[0]->type;
  const DataType& right = call.arguments[1]->type;
  const int scale = std::max(left.scale(), right.scale());
  call.result = AdjustedDecimal(std::max(WholeDigits(left), WholeDigits(right)) + scale + 1, scale);
  return nullptr;
}

ExpressionPtr SizeDecimalProduct(CallSite& call) {
  const DataType& left = call.arguments[0]->type;
  const DataType& right = call.arguments[1]->type;
  call.result = AdjustedDecimal(left.precision() + right.precision() + 1, left.scale() + right.scale());
  return nullptr;
}

ExpressionPtr SizeDecimalQuotient(CallSite& call) {
  const DataType& left = call.arguments[0]->type;
  const DataType& right = call.arguments[1]->type;
  const int scale = std::max(6, left.scale() + right.precision() + 1);
  call.result = AdjustedDecimal(WholeDigits(left) + right.scale() + scale, scale);
  return nullptr;
}

ExpressionPtr SizeDecimalRemainder(CallSite& call) {
  const DataType& left = call.arguments[0]->type;
  const DataType& right = call.arguments[1]->type;
  const int scale = std::max(left.scale(), right.scale());
  call.result = AdjustedDecimal(std::min(WholeDigits(left), WholeDigits(right)) + scale, scale);
  return nullptr;
}

ExpressionPtr KeepOperand(CallSite& call) { return call.arguments[0]; }

constexpr std::string_view kTwoFloats = "left floating, right floating -> $0";
constexpr std::string_view kTwoIntegers = "left integral, right integral -> $0";
constexpr std::string_view kTwoDecimals = "left decimal, right decimal -> decimal";
constexpr std::string_view kTwoDoubles = "left double, right double -> double";

constexpr FunctionSpec kArithmeticFunctions[] = {
    {.name = "+",
     .summary = "The sum of two numbers or intervals, or a date or timestamp moved forward.",
     .forms = {{kTwoFloats, "{0} + {1}"},
               {kTwoIntegers, "@add"},
               {.signature = kTwoDecimals, .duckdb = "@add", .refine = SizeDecimalSum}},
     .prepare = PromoteOperands,
     .display = kInfix,
     .null_from = NullFrom::kAnyArgument},
    {.name = "-",
     .summary = "The difference of two numbers, intervals, dates or timestamps, or a date or timestamp moved back.",
     .forms = {{kTwoFloats, "{0} - {1}"},
               {kTwoIntegers, "@subtract"},
               {.signature = kTwoDecimals, .duckdb = "@subtract", .refine = SizeDecimalSum}},
     .prepare = PromoteOperands,
     .display = kInfix,
     .null_from = NullFrom::kAnyArgument},
    {.name = "*",
     .summary = "The product of two numbers, or of an interval and a number.",
     .forms = {{kTwoFloats, "{0} * {1}"},
               {kTwoIntegers, "@multiply"},
               {.signature = kTwoDecimals, .duckdb = "@multiply", .refine = SizeDecimalProduct}},
     .prepare = PromoteOperands,
     .display = kInfix,
     .null_from = NullFrom::kAnyArgument},
    {.name = "/",
     .summary = "The quotient: a DECIMAL if either number is one and neither is floating, and otherwise a DOUBLE.",
     .forms = {{kTwoDoubles, "@divide"},
               {.signature = kTwoDecimals, .duckdb = "@divide", .refine = SizeDecimalQuotient}},
     .prepare = PromoteForDivision,
     .display = kInfix,
     .null_from = NullFrom::kAnyArgument},
    {.name = "div",
     .summary = "The whole part of the quotient.",
     .forms = {{kTwoIntegers, "@whole_quotient"}, {"left decimal, right decimal -> bigint", "@whole_quotient"}},
     .prepare = PromoteForWholeQuotient,
     .display = kInfix,
     .spark = "({0} div {1})"},
    {.name = "%",
     .summary = "The remainder, which has the sign of the left number.",
     .forms = {{kTwoFloats, "@remainder"},
               {kTwoIntegers, "@remainder"},
               {.signature = kTwoDecimals, .duckdb = "@remainder", .refine = SizeDecimalRemainder}},
     .prepare = PromoteOperands,
     .display = kInfix,
     .null_from = NullFrom::kAnyArgument},
    {.name = "mod",
     .summary = "The same as `%`.",
     .forms = {{.signature = "left any, right any", .definition = "`left` % `right`"}}},
    {.name = "pmod",
     .summary = "The remainder, which is not negative if the right number is positive.",
     .forms = {{kTwoFloats, "@positive_remainder"},
               {kTwoIntegers, "@positive_remainder"},
               {.signature = kTwoDecimals, .duckdb = "@positive_remainder", .refine = SizeDecimalRemainder}},
     .prepare = PromoteOperands},
    {.name = "try_add",
     .summary = "As `+`, but NULL on overflow.",
     .forms = {{kTwoFloats, "{0} + {1}"},
               {kTwoIntegers, "@try_add"},
               {.signature = kTwoDecimals, .duckdb = "@try_add", .refine = SizeDecimalSum}},
     .prepare = PromoteOperands},
    {.name = "try_subtract",
     .summary = "As `-`, but NULL on overflow.",
     .forms = {{kTwoFloats, "{0} - {1}"},
               {kTwoIntegers, "@try_subtract"},
               {.signature = kTwoDecimals, .duckdb = "@try_subtract", .refine = SizeDecimalSum}},
     .prepare = PromoteOperands},
    {.name = "try_multiply",
     .summary = "As `*`, but NULL on overflow.",
     .forms = {{kTwoFloats, "{0} * {1}"},
               {kTwoIntegers, "@try_multiply"},
               {.signature = kTwoDecimals, .duckdb = "@try_multiply", .refine = SizeDecimalProduct}},
     .prepare = PromoteOperands},
    {.name = "try_divide",
     .summary = "As `/`, but NULL on overflow or division by zero.",
     .forms = {{kTwoDoubles, "@try_divide"},
               {.signature = kTwoDecimals, .duckdb = "@try_divide", .refine = SizeDecimalQuotient}},
     .prepare = PromoteForDivision},
    {.name = "try_mod",
     .summary = "As `%`, but NULL on division by zero.",
     .forms = {{kTwoFloats, "@try_remainder"},
               {kTwoIntegers, "@try_remainder"},
               {.signature = kTwoDecimals, .duckdb = "@try_remainder", .refine = SizeDecimalRemainder}},
     .prepare = PromoteOperands},
    {.name = "negative",
     .summary = "The value with the opposite sign; also written `-x`.",
     .forms = {{"value floating -> $0", "-{0}"},
               {"value integral -> $0", "@negate"},
               {"value decimal -> $0", "-{0}"},
               {"value interval -> $0", "-{0}"},
               {"value calendar -> calendar", "@negate_calendar"}},
     .display = "(- {0})",
     .null_from = NullFrom::kFirstArgument},
    {.name = "positive",
     .summary = "The value itself; also written `+x`.",
     .forms = {{.signature = "value numeric -> $0", .refine = KeepOperand},
               {.signature = "value interval -> $0", .refine = KeepOperand},
               {.signature = "value calendar -> $0", .refine = KeepOperand}},
     .display = "(+ {0})"},
    {.name = "abs",
     .summary = "The value without its sign.",
     .forms = {{"value floating -> $0", "abs({0})"},
               {"value integral -> $0", "@absolute"},
               {"value decimal -> $0", "abs({0})"},
               {"value interval -> $0", "abs({0})"}},
     .null_from = NullFrom::kFirstArgument},
};

}  // namespace

FunctionTable ArithmeticFunctions() { return kArithmeticFunctions; }

}  // namespace mlv::plan
