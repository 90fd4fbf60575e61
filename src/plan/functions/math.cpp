#include <algorithm>

#include "plan/coercion.h"
#include "plan/constant.h"
#include "plan/functions/families.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

/// Sets the type of a rounded decimal. It has one more digit before the point, since rounding may carry.
ExpressionPtr SizeRoundedDecimal(CallSite& call) {
  const DataType& type = call.arguments[0]->type;
  if (!type.Is(TypeId::kDecimal)) return nullptr;
  const bool has_scale = !EvaluateConstant(call.arguments[1]).value_or(Value(0)).is_null();
  const auto wanted = static_cast<int>(std::clamp<int64_t>(
      has_scale ? RequireConstantInteger(call.arguments[1], "the scale") : 0, -DataType::kMaxPrecision, type.scale()));
  const int whole_digits = type.precision() - type.scale() + 1;
  call.result = wanted < 0 ? BoundedDecimal(std::max(whole_digits, 1 - wanted), 0)
                           : BoundedDecimal(whole_digits + wanted, wanted);
  return nullptr;
}

ExpressionPtr RoundDecimalToWhole(CallSite& call) {
  if (call.arguments[0]->type.scale() == 0) return call.arguments[0];
  call.arguments.push_back(MakeInt(0));
  return SizeRoundedDecimal(call);
}

/// Casts the number to a decimal if ceil or floor is given a scale, since they then work on decimals only.
ExpressionPtr PrepareDirectedRounding(CallSite& call) {
  if (call.arguments.size() != 2) return nullptr;
  if (!call.arguments[1]->type.Is(TypeId::kInt)) ThrowBadArguments(call, "the scale must be an INT");
  ExpressionPtr& number = call.arguments[0];
  if (number->type.IsNumeric()) number = Coerce(number, DecimalFor(number->type), call.settings);
  if (number->type.Is(TypeId::kString) || number->type.Is(TypeId::kNull)) {
    number = Coerce(number, DataType::Decimal(DataType::kMaxPrecision, 18), call.settings);
  }
  return nullptr;
}

constexpr std::string_view kInCapitals = "{NAME}({*})";
constexpr std::string_view kOfDouble = "number double -> double";
constexpr std::string_view kOfBaseAndExponent = "base double, exponent double -> double";
constexpr std::string_view kRoundToScale = "number numeric, scale const int = 0 -> $0";
constexpr std::string_view kDoubleToLong = "number double -> bigint";
constexpr std::string_view kIntegerToLong = "number integral -> bigint";
constexpr std::string_view kDecimalToWhole = "number decimal -> decimal";
constexpr std::string_view kDecimalToScale = "number decimal, scale const int -> decimal";
constexpr std::initializer_list<FunctionForm> kSignForms = {{kOfDouble, "@signum"},
                                                            {"length interval -> double", "sign({0})"}};
constexpr std::initializer_list<FunctionForm> kCeilingForms = {
    {kDoubleToLong, "@ceil_to_long"},
    {kIntegerToLong, "{0}"},
    {.signature = kDecimalToWhole, .duckdb = "@ceil", .refine = RoundDecimalToWhole},
    {.signature = kDecimalToScale, .duckdb = "@ceil", .refine = SizeRoundedDecimal}};

constexpr std::string_view kBucketOfInterval =
    "width_bucket(interval_amount(amount), interval_amount(`first`), interval_amount(`last`), buckets)";

constexpr FunctionSpec kMathFunctions[] = {
    {.name = "round",
     .summary = "The number rounded to so many digits after the point, with halves going away from zero.",
     .forms = {{.signature = kRoundToScale, .duckdb = "@round", .refine = SizeRoundedDecimal}}},
    {.name = "bround",
     .summary = "As `round`, with halves going to the even digit.",
     .forms = {{.signature = kRoundToScale, .duckdb = "@bround", .refine = SizeRoundedDecimal}}},
    {.name = "ceil",
     .summary = "The number rounded up.",
     .forms = kCeilingForms,
     .prepare = PrepareDirectedRounding,
     .display = "CEIL({0})\nceil({0}, {1})"},
    {.name = "ceiling", .summary = "The same as `ceil`.", .forms = kCeilingForms, .prepare = PrepareDirectedRounding},
    {.name = "floor",
     .summary = "The number rounded down.",
     .forms = {{kDoubleToLong, "@floor_to_long"},
               {kIntegerToLong, "{0}"},
               {.signature = kDecimalToWhole, .duckdb = "@floor", .refine = RoundDecimalToWhole},
               {.signature = kDecimalToScale, .duckdb = "@floor", .refine = SizeRoundedDecimal}},
     .prepare = PrepareDirectedRounding,
     .display = "FLOOR({0})\nfloor({0}, {1})"},
    {.name = "rint",
     .summary = "The nearest whole number, with halves going to the even one.",
     .forms = {{kOfDouble, "@rint"}}},
    {.name = "signum", .summary = "-1, 0 or 1, by the sign.", .forms = kSignForms, .display = kInCapitals},
    {.name = "sign", .summary = "The same as `signum`.", .forms = kSignForms},
    {.name = "sqrt", .summary = "The square root.", .forms = {{kOfDouble, "@sqrt"}}, .display = kInCapitals},
    {.name = "cbrt", .summary = "The cube root.", .forms = {{kOfDouble, "@cbrt"}}, .display = kInCapitals},
    {.name = "power",
     .summary = "The base to the power of the exponent.",
     .forms = {{kOfBaseAndExponent, "@power"}},
     .display = kInCapitals},
    {.name = "pow", .summary = "The same as `power`.", .forms = {{kOfBaseAndExponent, "@power"}}},
    {.name = "exp", .summary = "e to this power.", .forms = {{kOfDouble, "@exp"}}, .display = kInCapitals},
    {.name = "expm1",
     .summary = "`exp(number) - 1`, precise near 0.",
     .forms = {{kOfDouble, "@expm1"}},
     .display = kInCapitals},
    {.name = "ln",
     .summary = "The natural logarithm; NULL unless the number is positive.",
     .forms = {{kOfDouble, "@ln"}}},
    {.name = "log",
     .summary = "As `ln`, or to another base.",
     .forms = {{kOfDouble, "@ln"}, {"base double, number double -> double", "@log"}},
     .display = "LOG(E(), {0})\nLOG({0}, {1})"},
    {.name = "log2", .summary = "As `ln`, to the base 2.", .forms = {{kOfDouble, "@log2"}}, .display = kInCapitals},
    {.name = "log10", .summary = "As `ln`, to the base 10.", .forms = {{kOfDouble, "@log10"}}, .display = kInCapitals},
    {.name = "log1p",
     .summary = "`ln(1 + number)`, precise near 0.",
     .forms = {{kOfDouble, "@log1p"}},
     .display = kInCapitals},
    {.name = "sin",
     .summary = "The sine of an angle in radians.",
     .forms = {{kOfDouble, "@sin"}},
     .display = kInCapitals},
    {.name = "cos",
     .summary = "The cosine of an angle in radians.",
     .forms = {{kOfDouble, "@cos"}},
     .display = kInCapitals},
    {.name = "tan",
     .summary = "The tangent of an angle in radians.",
     .forms = {{kOfDouble, "@tan"}},
     .display = kInCapitals},
    {.name = "cot",
     .summary = "The cotangent of an angle in radians.",
     .forms = {{kOfDouble, "@cot"}},
     .display = kInCapitals},
    {.name = "sec",
     .summary = "The secant of an angle in radians.",
     .forms = {{kOfDouble, "@sec"}},
     .display = kInCapitals},
    {.name = "csc",
     .summary = "The cosecant of an angle in radians.",
     .forms = {{kOfDouble, "@csc"}},
     .display = kInCapitals},
    {.name = "asin", .summary = "The angle with this sine.", .forms = {{kOfDouble, "@asin"}}, .display = kInCapitals},
    {.name = "acos", .summary = "The angle with this cosine.", .forms = {{kOfDouble, "@acos"}}, .display = kInCapitals},
    {.name = "atan",
     .summary = "The angle with this tangent.",
     .forms = {{kOfDouble, "@atan"}},
     .display = kInCapitals},
    {.name = "atan2",
     .summary = "The angle of a point, from the x axis.",
     .forms = {{"y double, x double -> double", "@atan2"}},
     .display = kInCapitals},
    {.name = "hypot",
     .summary = "The distance of a point from the origin.",
     .forms = {{"x double, y double -> double", "@hypot"}},
     .display = kInCapitals},
    {.name = "sinh", .summary = "The hyperbolic sine.", .forms = {{kOfDouble, "@sinh"}}, .display = kInCapitals},
    {.name = "cosh", .summary = "The hyperbolic cosine.", .forms = {{kOfDouble, "@cosh"}}, .display = kInCapitals},
    {.name = "tanh", .summary = "The hyperbolic tangent.", .forms = {{kOfDouble, "@tanh"}}, .display = kInCapitals},
    {.name = "asinh", .summary = "The inverse of `sinh`.", .forms = {{kOfDouble, "@asinh"}}, .display = kInCapitals},
    {.name = "acosh", .summary = "The inverse of `cosh`.", .forms = {{kOfDouble, "@acosh"}}, .display = kInCapitals},
    {.name = "atanh", .summary = "The inverse of `tanh`.", .forms = {{kOfDouble, "@atanh"}}, .display = kInCapitals},
    {.name = "degrees",
     .summary = "An angle in radians, in degrees.",
     .forms = {{kOfDouble, "{0} * 57.29577951308232e0"}},
     .display = kInCapitals},
    {.name = "radians",
     .summary = "An angle in degrees, in radians.",
     .forms = {{kOfDouble, "{0} * 0.017453292519943295e0"}},
     .display = kInCapitals},
    {.name = "e",
     .summary = "Euler's number.",
     .forms = {{"-> double", "2.718281828459045e0"}},
     .display = kInCapitals},
    {.name = "pi", .summary = "The number π.", .forms = {{"-> double", "pi()"}}, .display = kInCapitals},
    {.name = "factorial",
     .summary = "The factorial of a number from 0 to 20, or NULL.",
     .forms = {{"number int -> bigint", "@factorial"}}},
    {.name = "width_bucket",
     .summary = "Which of so many equal buckets between two bounds holds the number, from 1. Before them is 0.",
     .forms = {{"number double, first double, last double, buckets bigint -> bigint", "@width_bucket"},
               {.signature = "amount yearmonth, first yearmonth, last yearmonth, buckets bigint",
                .definition = kBucketOfInterval},
               {.signature = "amount daytime, first daytime, last daytime, buckets bigint",
                .definition = kBucketOfInterval}}},
};

}  // namespace

FunctionTable MathFunctions() { return kMathFunctions; }

}  // namespace mlv::plan
