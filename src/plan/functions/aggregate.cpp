#include <algorithm>

#include "plan/coercion.h"
#include "plan/constant.h"
#include "plan/functions/families.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

/// Turns `count(a, b)` into the count of one struct, which is NULL wherever any of the arguments is.
ExpressionPtr CombineCounted(CallSite& call) {
  if (call.arguments.size() < 2) return nullptr;
  Expressions tests;
  Expressions fields;
  for (const ExpressionPtr& value : call.arguments) {
    tests.push_back(MakeCall("isnotnull", {value}));
    fields.insert(fields.end(), {MakeString(std::to_string(tests.size())), value});
  }
  const ExpressionPtr row = MakeCall("named_struct", std::move(fields));
  call.arguments = {MakeIf(MakeCall("and", std::move(tests)), row, MakeNull(row->type))};
  return nullptr;
}

ExpressionPtr SizeSumOfDecimals(CallSite& call) {
  call.result = BoundedDecimal(call.arguments[0]->type.precision() + 10, call.arguments[0]->type.scale());
  return nullptr;
}

ExpressionPtr SizeAverageOfDecimals(CallSite& call) {
  call.result = BoundedDecimal(call.arguments[0]->type.precision() + 4, call.arguments[0]->type.scale() + 4);
  return nullptr;
}

ExpressionPtr WidenAverageInterval(CallSite& call) {
  call.result = call.arguments[0]->type.id();
  return nullptr;
}

/// `first(x, true)` is `first(x) IGNORE NULLS`.
ExpressionPtr TakeNullTreatment(CallSite& call) {
  if (call.arguments.size() != 2) return nullptr;
  const std::optional<Value> ignores =
      call.arguments[1]->type.Is(TypeId::kBoolean) ? EvaluateConstant(call.arguments[1]) : std::nullopt;
  if (!ignores || ignores->is_null()) ThrowBadArguments(call, "its second argument must be TRUE or FALSE");
  call.ignore_nulls = call.ignore_nulls || ignores->boolean();
  call.arguments.pop_back();
  return nullptr;
}

ExpressionPtr RefuseBytesBesideText(CallSite& call) {
  const auto has = [&](TypeId type) { return std::ranges::count(TypesOf(call.arguments), type, &DataType::id) > 0; };
  if (has(TypeId::kBinary) && has(TypeId::kString)) ThrowBadArguments(call, "both must be strings, or both binary");
  return nullptr;
}

constexpr std::string_view kPlainSum = "sum({distinct}{0}){over}";
constexpr std::string_view kAverageOfDoubles = "sum({distinct}{0}){over} / count({distinct}{0}){over}";
// DuckDB's avg divides in extended precision, which can change the last digit.
constexpr std::string_view kAverageOfIntegers = "CAST(sum({distinct}{0}){over} AS DOUBLE) / count({distinct}{0}){over}";
constexpr FunctionForm kAverageOfIntervals = {
    .signature = "value interval -> interval",
    .duckdb =
        "{@divide:decimal(38,0), decimal(20,0) -> decimal(20,0)}(CAST(sum({distinct}{0}){over} AS DECIMAL(38,0)), "
        "count({distinct}{0}){over})",
    .refine = WidenAverageInterval};
// DuckDB's first_value ignores the frame of a window without keys, and when it is given an order it takes a value from
// outside a frame of NULLs.
constexpr FunctionForm kFirstValue = {
    .signature = "value any -> $0", .duckdb = "first({0}){over:{kept}}", .windowed = "nth_value({0}, 1{nulls}){over}"};

ExpressionPtr TakeSecondsOfTimestamp(CallSite& call) {
  for (ExpressionPtr& value : call.arguments) {
    if (value->type.Is(TypeId::kTimestamp)) value = Coerce(value, TypeId::kDouble, call.settings);
  }
  return nullptr;
}

constexpr FunctionSpec kAggregateRows[] = {
    {.name = "count",
     .summary = "The number of rows, or of those where no argument is NULL.",
     .forms = {{"-> bigint", "count(*){over}"}, {"values any... -> bigint", "count({distinct}{0}){over}"}},
     .prepare = CombineCounted,
     .order_effect = OrderEffect::kNone,
     .partials = Partials::kCount},
    {.name = "count_if",
     .summary = "The number of rows where the condition is TRUE.",
     .forms = {{"condition boolean -> bigint", "count({distinct}{0}){over:{0}}"}},
     .order_effect = OrderEffect::kNone,
     .partials = Partials::kCount},
    {.name = "sum",
     .summary = "The sum of the values that are not NULL.",
     .forms = {{"value double -> double", kPlainSum},
               {"value smallintegral -> bigint", kPlainSum},
               {"value integral -> bigint",
                "{@fit_sum:decimal(38,0)}(CAST(sum({distinct}{0}){over} AS DECIMAL(38,0)))"},
               {.signature = "value decimal -> decimal",
                .duckdb = "{@fit_sum:$W}(sum({distinct}{0}){over})",
                .refine = SizeSumOfDecimals},
               {"value interval -> $0", kPlainSum}},
     .prepare = TakeSecondsOfTimestamp,
     .order_effect = OrderEffect::kFloatRounding,
     .repeatable = "repeatable_sum",
     .partials = Partials::kSum},
    {.name = "try_sum",
     .summary = "As `sum`, but NULL on overflow.",
     .forms = {{"value double -> double", kPlainSum},
               {"value integral -> bigint", "TRY_CAST(sum({distinct}{0}){over} AS BIGINT)"},
               {.signature = "value decimal -> decimal",
                .duckdb = "{@try_fit_sum:$W}(sum({distinct}{0}){over})",
                .refine = SizeSumOfDecimals},
               {"value interval -> $0", "TRY_CAST(sum({distinct}{0}){over} AS {type})"}},
     .order_effect = OrderEffect::kFloatRounding,
     .repeatable = "repeatable_sum"},
    {.name = "avg",
     .aliases = "mean",
     .summary = "The mean of the values that are not NULL.",
     .forms = {{"value double -> double", kAverageOfDoubles},
               {"value integral -> double", kAverageOfIntegers},
               {.signature = "value decimal -> decimal",
                .duckdb = "{@average:$W, bigint}(sum({distinct}{0}){over}, count({distinct}{0}){over})",
                .refine = SizeAverageOfDecimals},
               kAverageOfIntervals},
     .prepare = TakeSecondsOfTimestamp,
     .order_effect = OrderEffect::kFloatRounding,
     .repeatable = "repeatable_avg",
     .partials = Partials::kMean},
    {.name = "try_avg",
     .summary = "As `avg`, but NULL on overflow.",
     .forms = {{"value double -> double", kAverageOfDoubles},
               {"value integral -> double", kAverageOfIntegers},
               {.signature = "value decimal -> decimal",
                .duckdb = "{@try_average:$W, bigint}(sum({distinct}{0}){over}, count({distinct}{0}){over})",
                .refine = SizeAverageOfDecimals},
               kAverageOfIntervals},
     .order_effect = OrderEffect::kFloatRounding,
     .repeatable = "repeatable_avg"},
    {.name = "min",
     .summary = "The least value.",
     .forms = {{.signature = "value nested -> $0",
                .duckdb = "arg_min({0}, {key0}){over}",
                .refine = RequireOrderedArgument},
               {"value ordered -> $0", "min({0}){over}"}},
     .order_effect = OrderEffect::kNone,
     .repeatable = "repeatable_min",
     .partials = Partials::kLeast},
    {.name = "max",
     .summary = "The greatest value.",
     .forms = {{.signature = "value nested -> $0",
                .duckdb = "arg_max({0}, {key0}){over}",
                .refine = RequireOrderedArgument},
               {"value ordered -> $0", "max({0}){over}"}},
     .order_effect = OrderEffect::kNone,
     .repeatable = "repeatable_max",
     .partials = Partials::kGreatest},
    {.name = "min_by",
     .summary = "The value in a row with the least key.",
     .forms = {{"value any, key ordered -> $0", "arg_min_null({0}, {key1}){over}"}},
     .order_effect = OrderEffect::kChoice},
    {.name = "max_by",
     .summary = "The value in a row with the greatest key.",
     .forms = {{"value any, key ordered -> $0", "arg_max_null({0}, {key1}){over}"}},
     .order_effect = OrderEffect::kChoice},
    {.name = "first",
     .aliases = "first_value",
     .summary = "The first value of a window's frame, or any value of a group. A second argument TRUE ignores NULL.",
     .forms = {kFirstValue},
     .prepare = TakeNullTreatment,
     .display = "{name}({0})",
     .has_null_treatment = true,
     .order_effect = OrderEffect::kChoice,
     .pick = Pick::kFirst},
    {.name = "last",
     .aliases = "last_value",
     .summary = "The last value of a window's frame, or any value of a group. A second argument TRUE ignores NULL.",
     .forms = {{.signature = "value any -> $0",
                .duckdb = "last({0}){over:{kept}}",
                .windowed = "last_value({0}{nulls}){over}"}},
     .prepare = TakeNullTreatment,
     .display = "{name}({0})",
     .has_null_treatment = true,
     .order_effect = OrderEffect::kChoice,
     .pick = Pick::kLast},
    {.name = "any_value",
     .summary = "Any one of the values. A second argument TRUE ignores NULL.",
     .forms = {kFirstValue},
     .prepare = TakeNullTreatment,
     .display = "{name}({0})",
     .has_null_treatment = true,
     .order_effect = OrderEffect::kChoice,
     .pick = Pick::kFirst},
    {.name = "bool_and",
     .aliases = "every",
     .summary = "Whether no value is FALSE.",
     .forms = {{"value boolean -> boolean", "bool_and({0}){over}"}},
     .order_effect = OrderEffect::kNone},
    {.name = "bool_or",
     .aliases = "any some",
     .summary = "Whether any value is TRUE.",
     .forms = {{"value boolean -> boolean", "bool_or({0}){over}"}},
     .order_effect = OrderEffect::kNone},
    {.name = "bit_and",
     .summary = "The bits that all values have.",
     .forms = {{"value integral -> $0", "bit_and({0}){over}"}},
     .order_effect = OrderEffect::kNone},
    {.name = "bit_or",
     .summary = "The bits that any value has.",
     .forms = {{"value integral -> $0", "bit_or({0}){over}"}},
     .order_effect = OrderEffect::kNone},
    {.name = "bit_xor",
     .summary = "The bits that an odd number of values have.",
     .forms = {{"value integral -> $0", "bit_xor({distinct}{0}){over}"}},
     .order_effect = OrderEffect::kNone},
    {.name = "collect_list",
     .aliases = "array_agg",
     .summary = "An array of the values that are not NULL: in a window's order, or in any order for a group.",
     .forms = {{"value any -> array<$0>", "coalesce(list({distinct}{0}){over:{0} IS NOT NULL}, [])"}},
     .display = "collect_list({0})",
     .order_effect = OrderEffect::kChoice},
    {.name = "collect_set",
     .summary = "An array of the distinct values that are not NULL, in any order.",
     .forms = {{"value ordered -> array<$0>", "coalesce(list_sort(list(DISTINCT {0}){over:{0} IS NOT NULL}), [])"}},
     .order_effect = OrderEffect::kSortsValues},
    {.name = "listagg",
     .aliases = "string_agg",
     .summary = "The strings or binary values that are not NULL, joined in the order of WITHIN GROUP.",
     .forms = {{"value string, separator const string = NULL -> string",
                "string_agg({distinct}{0}, coalesce({1}, ''){order}){over}"},
               {.signature = "value binary, separator const binary = NULL -> binary",
                .definition = "unhex(listagg(hex(value), hex(separator)))"}},
     .prepare = RefuseBytesBesideText,
     .has_order = true,
     .order_effect = OrderEffect::kChoice},
    // The binder computes these two from the grouping sets.
    {.name = "grouping",
     .summary = "1 where the row's grouping set lacks the key, and otherwise 0.",
     .forms = {{"key any -> tinyint"}}},
    {.name = "grouping_id",
     .aliases = "grouping__id",
     .summary = "The `grouping` of each key as the bits of one number, the first key highest.",
     .forms = {{"-> bigint"}, {"keys any... -> bigint"}}},
};
constexpr auto kAggregateFunctions = AllOfKind(FunctionKind::kAggregate, kAggregateRows);

}  // namespace

FunctionTable AggregateFunctions() { return kAggregateFunctions; }

}  // namespace mlv::plan
