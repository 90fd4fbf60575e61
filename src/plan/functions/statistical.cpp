#include "base/error_code.h"
#include "base/text.h"
#include "plan/coercion.h"
#include "plan/constant.h"
#include "plan/functions/families.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

/// Refuses DISTINCT for a function that is built from aggregates over single columns, which cannot find distinct pairs.
ExpressionPtr RefuseDistinctPairs(CallSite& call) {
  if (call.distinct) ThrowUnsupported(Quote(call.name) + " with DISTINCT");
  return nullptr;
}

ExpressionPtr RequireWithinGroup(CallSite& call) {
  throw Error(ErrorCode::kInvalidQuery, Quote(call.name) + " needs WITHIN GROUP (ORDER BY ...) with one key");
}

ExpressionPtr CheckPercentages(CallSite& call) {
  const std::optional<Value> given = EvaluateConstant(call.arguments[1]);
  if (!given) return nullptr;
  const bool has_several = call.arguments[1]->type.IsNested() && !given->is_null();
  for (const Value& percentage : has_several ? given->items() : Value::Items{*given}) {
    if (percentage.is_null() || !(percentage.floating() >= 0 && percentage.floating() <= 1))
      ThrowBadArguments(call, "a percentage must be from 0 to 1");
  }
  return nullptr;
}

ExpressionPtr CheckPercentagesAndAccuracy(CallSite& call) {
  const std::optional<Value> accuracy = EvaluateConstant(call.arguments[2]);
  if (accuracy && (accuracy->is_null() || accuracy->integer() <= 0))
    ThrowBadArguments(call, "the accuracy must be positive");
  return CheckPercentages(call);
}

/// Computes a percentile of intervals over their months or microseconds, and turns the result back into an interval.
ExpressionPtr MeasureIntervals(CallSite& call) {
  if (call.arguments.empty() || !call.arguments[0]->type.IsInterval()) return nullptr;
  const bool counts_months = call.arguments[0]->type.Is(TypeId::kYearMonthInterval);
  call.arguments[0] = MakeCall("interval_amount", {call.arguments[0]});
  const ExpressionPtr amount = ResolveCall(call);
  if (amount->type.IsNested()) ThrowUnsupported("an array of percentiles of intervals");
  return MakeCall(counts_months ? "interval_of_months" : "interval_of_micros", {amount});
}

/// Computes the mode of a constant with max, because DuckDB would take a constant argument of mode for a percentage.
ExpressionPtr ReplaceModeOfConstant(CallSite& call) {
  const bool is_constant = !call.arguments.empty() && IsConstant(call.arguments[0]);
  return is_constant ? MakeCall("max", {call.arguments[0]}, call.settings) : nullptr;
}

/// Without frequencies, DuckDB's own aggregate serves, which is much quicker under OVER.
ExpressionPtr PreferUnweighted(CallSite& call) {
  CheckPercentages(call);
  if (EvaluateConstant(call.arguments[2]) != Value(1)) return nullptr;
  return MakeCall("continuous_percentile", {call.arguments[0], call.arguments[1]}, call.settings);
}

// A value's covariance with itself is its variance. DuckDB's var_samp raises an error where Spark's gives NaN.
constexpr std::string_view kOneVariable = "value double -> double";
constexpr std::string_view kTwoVariables = "y double, x double -> double";

// Spark takes the value of rank ceil(p * n). DuckDB picks the rank below if p * n is only just above a whole number, so
// in that case the template uses a slightly larger percentage.
#define MLV_VALUE_OF_RANK(p)                                                               \
  "quantile_disc({distinct}{0}, [" p ", least(" p " + 1e-12, 1)]){over}[CASE WHEN ceil(" p \
  " * count({distinct}{0}){over}) = "                                                      \
  "count({distinct}{0}){over} - floor(count({distinct}{0}){over} - " p                     \
  " * count({distinct}{0}){over}) THEN 1 ELSE 2 END]"

constexpr FunctionForm ApproximatePercentile(std::string_view signature) {
  return {.signature = signature,
          .duckdb = MLV_VALUE_OF_RANK("{@sketch_fraction:double, bigint -> double}({1}, {2})"),
          .refine = CheckPercentagesAndAccuracy};
}

constexpr FunctionForm ApproximatePercentiles(std::string_view signature) {
  return {.signature = signature,
          .duckdb = "{@discrete_percentiles:array<$0>, $1, $2}(list({distinct}{0}){over:{0} IS NOT NULL}, {1}, {2})",
          .refine = CheckPercentagesAndAccuracy};
}

ExpressionPtr PrepareMode(CallSite& call) {
  if (!call.arguments.empty() && !IsOrdered(call.arguments[0]->type))
    ThrowUnsupported("`mode` of " + call.arguments[0]->type.ToSql());
  return ReplaceModeOfConstant(call);
}

constexpr FunctionSpec kStatisticalRows[] = {
    {.name = "var_samp",
     .aliases = "variance",
     .summary = "The variance of a sample.",
     .forms = {{kOneVariable, "covar_samp({distinct}{0}, {0}){over}"}}},
    {.name = "var_pop",
     .summary = "The variance of a population.",
     .forms = {{kOneVariable, "covar_pop({distinct}{0}, {0}){over}"}}},
    {.name = "stddev_samp",
     .aliases = "stddev std",
     .summary = "The standard deviation of a sample.",
     .forms = {{kOneVariable, "sqrt(covar_samp({distinct}{0}, {0}){over})"}}},
    {.name = "stddev_pop",
     .summary = "The standard deviation of a population.",
     .forms = {{kOneVariable, "sqrt(covar_pop({distinct}{0}, {0}){over})"}}},
    {.name = "skewness",
     .summary = "The skewness of a population.",
     .forms = {{kOneVariable, "{@skewness:array<double>}(list({distinct}{0}){over:{0} IS NOT NULL})"}}},
    {.name = "kurtosis",
     .summary = "The excess kurtosis of a population.",
     .forms = {{kOneVariable, "{@kurtosis:array<double>}(list({distinct}{0}){over:{0} IS NOT NULL})"}}},
    {.name = "covar_samp",
     .summary = "The covariance of a sample of pairs.",
     .forms = {{kTwoVariables, "covar_samp({distinct}{0}, {1}){over}"}}},
    {.name = "covar_pop",
     .summary = "The covariance of a population of pairs.",
     .forms = {{kTwoVariables, "covar_pop({distinct}{0}, {1}){over}"}}},
    {.name = "corr",
     .summary = "Pearson's correlation of the pairs.",
     .forms = {{.signature = kTwoVariables,
                .definition = "covar_samp(y, x) * (regr_count(y, x) - 1) / sqrt(regr_sxx(y, x) * regr_syy(y, x))"}},
     .prepare = RefuseDistinctPairs},
    {.name = "regr_count",
     .summary = "The number of pairs in which neither is NULL.",
     .forms = {{"y double, x double -> bigint", "count({0}){over:{1} IS NOT NULL}"}},
     .prepare = RefuseDistinctPairs},
    {.name = "regr_avgx",
     .summary = "The mean of x over the pairs.",
     .forms = {{.signature = "y numeric, x numeric -> double",
                .definition = "avg(CASE WHEN y IS NOT NULL THEN x END)"}},
     .prepare = RefuseDistinctPairs},
    {.name = "regr_avgy",
     .summary = "The mean of y over the pairs.",
     .forms = {{.signature = "y numeric, x numeric -> double", .definition = "regr_avgx(x, y)"}},
     .prepare = RefuseDistinctPairs},
    {.name = "regr_sxx",
     .summary = "The sum of the squared distances of x from its mean.",
     .forms = {{.signature = kTwoVariables,
                .definition = "var_pop(CASE WHEN y IS NOT NULL THEN x END) * regr_count(y, x)"}},
     .prepare = RefuseDistinctPairs},
    {.name = "regr_syy",
     .summary = "The sum of the squared distances of y from its mean.",
     .forms = {{.signature = kTwoVariables, .definition = "regr_sxx(x, y)"}},
     .prepare = RefuseDistinctPairs},
    {.name = "regr_sxy",
     .summary = "The sum of the products of the distances of x and y from their means.",
     .forms = {{.signature = kTwoVariables, .definition = "covar_pop(y, x) * regr_count(y, x)"}},
     .prepare = RefuseDistinctPairs},
    {.name = "regr_slope",
     .summary = "The slope of the least-squares line.",
     .forms = {{.signature = kTwoVariables, .definition = "try_divide(regr_sxy(y, x), regr_sxx(y, x))"}},
     .prepare = RefuseDistinctPairs},
    {.name = "regr_intercept",
     .summary = "The y of the least-squares line where x is 0.",
     .forms = {{.signature = kTwoVariables, .definition = "regr_avgy(y, x) - regr_slope(y, x) * regr_avgx(y, x)"}},
     .prepare = RefuseDistinctPairs},
    // It is NULL for a constant x and otherwise 1 for a constant y, as in the SQL standard. Spark 4.1.1 swaps the two.
    {.name = "regr_r2",
     .summary = "The coefficient of determination of the least-squares line.",
     .forms = {{.signature = kTwoVariables,
                .definition = "CASE WHEN regr_sxx(y, x) = 0 THEN NULL WHEN regr_syy(y, x) = 0 THEN 1D ELSE corr(y, x) "
                              "* corr(y, x) END"}},
     .prepare = RefuseDistinctPairs},
    {.name = "median",
     .summary = "The middle value, or the mean of the two middle ones.",
     .forms = {{kOneVariable, "quantile_cont({distinct}{0}, CAST(0.5 AS DOUBLE)){over}"}},
     .prepare = MeasureIntervals,
     .order_effect = OrderEffect::kSortsValues},
    {.name = "percentile",
     .summary = "The value at a percentage from 0 to 1 of the way through the sorted values, interpolated.",
     .forms =
         {{.signature = "value double, percentage const double, frequency integral = 1 -> double",
           .duckdb =
               "{@weighted_percentiles:array<struct<value: double, frequency: $2>>, array<double> -> array<double>}("
               "list({distinct}struct_pack(value := {0}, frequency := {2})){over:{0} IS NOT NULL AND {2} IS NOT NULL}, "
               "[{1}])[1]",
           .refine = PreferUnweighted},
          {.signature = "value double, percentages const array<double>, frequency integral = 1 -> array<double>",
           .duckdb = "{@weighted_percentiles:array<struct<value: double, frequency: $2>>, array<double>}("
                     "list({distinct}struct_pack(value := {0}, frequency := {2})){over:{0} IS NOT NULL AND {2} IS NOT "
                     "NULL}, {1})",
           .refine = CheckPercentages}},
     .prepare = MeasureIntervals,
     .order_effect = OrderEffect::kSortsValues},
    {.name = "percentile_cont",
     .summary = "The `percentile` of the key in `WITHIN GROUP (ORDER BY key)`.",
     .forms = {{.signature = "percentage const double -> double", .refine = RequireWithinGroup}},
     .has_order = true,
     .order_effect = OrderEffect::kSortsValues},
    {.name = "percentile_disc",
     .summary = "The first key in `WITHIN GROUP (ORDER BY key)` by which the percentage of the rows is reached.",
     .forms = {{.signature = "percentage const double -> double", .refine = RequireWithinGroup}},
     .has_order = true,
     .order_effect = OrderEffect::kSortsValues},
    {.name = "percentile_approx",
     .aliases = "approx_percentile",
     .summary = "The least value by which the percentage of the values is reached. It is exact, where Spark estimates.",
     .forms = {ApproximatePercentile("value numeric, percentage const double, accuracy const bigint = 10000 -> $0"),
               ApproximatePercentile("value datetime, percentage const double, accuracy const bigint = 10000 -> $0"),
               ApproximatePercentile("value interval, percentage const double, accuracy const bigint = 10000 -> $0"),
               ApproximatePercentiles(
                   "value numeric, percentages const array<double>, accuracy const bigint = 10000 -> array<$0>"),
               ApproximatePercentiles(
                   "value datetime, percentages const array<double>, accuracy const bigint = 10000 -> array<$0>"),
               ApproximatePercentiles(
                   "value interval, percentages const array<double>, accuracy const bigint = 10000 -> array<$0>")},
     .order_effect = OrderEffect::kSortsValues},
    {.name = "mode",
     .summary =
         "The most frequent value that is not NULL. Of several it is the least, or the first in WITHIN GROUP's order.",
     .forms = {{"value ordered -> $0", "mode({distinct}{0} ORDER BY {key0}){over}"},
               {"value ordered, deterministic const boolean -> $0", "mode({distinct}{0} ORDER BY {key0}){over}"}},
     .prepare = PrepareMode,
     .has_order = true,
     .spark = "mode({0}, TRUE)",
     .order_effect = OrderEffect::kSortsValues},
    {.name = "approx_count_distinct",
     .summary = "The number of distinct values that are not NULL. It is exact, where Spark estimates.",
     .forms = {{"value any -> bigint", "count(DISTINCT {0}){over}"},
               {"value any, deviation const double -> bigint", "count(DISTINCT {0}){over}"}},
     .display = "{name}({0})",
     .order_effect = OrderEffect::kNone},
    // The binder calls these for WITHIN GROUP, with its key as the first argument.
    {.name = "percentile_cont ascending",
     .forms = {{.signature = "value double, percentage const double",
                .definition = "continuous_percentile(value, percentage)"}},
     .prepare = MeasureIntervals,
     .order_effect = OrderEffect::kSortsValues},
    {.name = "percentile_cont descending",
     .forms =
         {{.signature = "value double, percentage const double -> double",
           .duckdb =
               "{@descending_percentile:array<double>, double, boolean}(list({0}){over:{0} IS NOT NULL}, {1}, TRUE)",
           .refine = CheckPercentages}},
     .prepare = MeasureIntervals,
     .spark = "percentile_cont({1}) WITHIN GROUP (ORDER BY {0} DESC)",
     .order_effect = OrderEffect::kSortsValues},
    {.name = "percentile_disc ascending",
     .forms = {{.signature = "value double, percentage const double",
                .definition = "discrete_percentile(value, percentage)"}},
     .prepare = MeasureIntervals,
     .order_effect = OrderEffect::kSortsValues},
    {.name = "percentile_disc descending",
     .forms =
         {{.signature = "value double, percentage const double -> double",
           .duckdb =
               "{@descending_percentile:array<double>, double, boolean}(list({0}){over:{0} IS NOT NULL}, {1}, FALSE)",
           .refine = CheckPercentages}},
     .prepare = MeasureIntervals,
     .spark = "percentile_disc({1}) WITHIN GROUP (ORDER BY {0} DESC)",
     .order_effect = OrderEffect::kSortsValues},
    {.name = "mode ascending",
     .forms = {{.signature = "value ordered", .definition = "mode(value)"}},
     .order_effect = OrderEffect::kSortsValues},
    {.name = "mode descending",
     .forms = {{"value ordered -> $0", "mode({0} ORDER BY {key0} DESC){over}"}},
     .prepare = ReplaceModeOfConstant,
     .spark = "mode() WITHIN GROUP (ORDER BY {0} DESC)",
     .order_effect = OrderEffect::kSortsValues},
    {.name = "continuous_percentile",
     .forms = {{.signature = "value double, percentage double -> double",
                .duckdb = "{@settle_percentile:double, double, double}(quantile_cont({distinct}{0}, "
                          "{@check_fraction:double}({1})){over}, "
                          "quantile_disc({distinct}{0}, {1}){over}, {1} * (count({distinct}{0}){over} - 1))",
                .refine = CheckPercentages}},
     .spark = "percentile({0}, {1})",
     .order_effect = OrderEffect::kSortsValues},
    {.name = "discrete_percentile",
     .forms = {{.signature = "value double, percentage double -> double",
                .duckdb = MLV_VALUE_OF_RANK("{@check_fraction:double}({1})"),
                .refine = CheckPercentages}},
     .spark = "percentile_disc({1}) WITHIN GROUP (ORDER BY {0})",
     .order_effect = OrderEffect::kSortsValues},
};
constexpr auto kStatisticalFunctions = AllOfKind(FunctionKind::kAggregate, kStatisticalRows);

#undef MLV_VALUE_OF_RANK

}  // namespace

FunctionTable StatisticalFunctions() { return kStatisticalFunctions; }

}  // namespace mlv::plan
