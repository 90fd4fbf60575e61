// Functions that only rewrites of a plan call.
#include "plan/functions/families.h"

namespace mlv::plan {
namespace {

ExpressionPtr WidenSum(CallSite& call) {
  call.result = DataType::Decimal(DataType::kMaxPrecision, call.arguments[0]->type.scale());
  return nullptr;
}

#define MLV_WITHOUT_PARTS "list({0}){over:{0} IS NOT NULL AND {@high_part:double -> bigint}({0}) IS NULL}"

#define MLV_REPEATABLE_SUM                                                 \
  "{@join_parts:decimal(38,0), decimal(38,0), array<double>}("             \
  "CAST(sum({@high_part:double -> bigint}({0})){over} AS DECIMAL(38,0)), " \
  "CAST(sum({@low_part:double -> bigint}({0})){over} AS DECIMAL(38,0)), " MLV_WITHOUT_PARTS ")"

// 0.0 and -0.0 compare equal, so the repeatable min and max choose -0.0 whenever it is among the values.
#define MLV_REPEATABLE_EXTREME(name)                                                    \
  "CASE WHEN " name                                                                     \
  "({0}){over} = 0 THEN CASE WHEN bool_or({0} = 0 AND signbit({0})){over} THEN '-0.0' " \
  "ELSE CAST(0 AS {type}) END ELSE " name "({0}){over} END"

constexpr FunctionSpec kInternalFunctions[] = {
    {.name = "digest", .forms = {{"values any... -> bigint", "hash({*}) >> 1"}}},
    {.name = "exact_key",
     .forms = {{"value floating -> bigint", "@exact_bits"}, {"value any -> binary", "@exact_key"}}},
    // DuckDB's first() loses the sign of a zero inside a nested value.
    {.name = "one_of",
     .forms = {{"value nested -> $0", "list({0}){over}[1]"}, {"value any -> $0", "first({0}){over}"}},
     .kind = FunctionKind::kAggregate,
     .spark = "first({0})"},
    {.name = "padded",
     .forms = {{"text string, length int -> string", "{0} || repeat(' ', {1} - length({0}))"}},
     .spark = "concat({0}, repeat(' ', {1} - length({0})))"},
    // See WatchBareTimes. A cluster cannot report to a DayWatch, so there the view would keep today's date for good.
    {.name = "dated",
     .forms = {{"text string, watch string -> string", "{@dated:string, string, timestamp}({0}, {1}, {clock})"}},
     .spark = R"(IF({0} RLIKE '^(T|\\s*\\d\\d?:)' AND TRY_CAST({0} AS TIMESTAMP) IS NOT NULL, raise_error()"
              "'[UNSUPPORTED_FEATURE] in a view on Spark, casting a time of day without a date to TIMESTAMP is not "
              "supported'), {0})"},
    {.name = "copies", .forms = {{"count int -> array<bigint>", "range({0})"}}, .spark = "array_repeat(0L, {0})"},
    {.name = "repeatable_sum",
     .forms = {{"value double -> double", MLV_REPEATABLE_SUM}},
     .kind = FunctionKind::kAggregate,
     .order_effect = OrderEffect::kNone,
     .partials = Partials::kSum},
    {.name = "repeatable_avg",
     .forms = {{"value double -> double", MLV_REPEATABLE_SUM " / count({0}){over}"}},
     .kind = FunctionKind::kAggregate,
     .order_effect = OrderEffect::kNone,
     .partials = Partials::kMean},
    {.name = "repeatable_min",
     .forms = {{"value floating -> $0", MLV_REPEATABLE_EXTREME("min")}},
     .kind = FunctionKind::kAggregate,
     .order_effect = OrderEffect::kNone,
     .partials = Partials::kLeast},
    {.name = "repeatable_max",
     .forms = {{"value floating -> $0", MLV_REPEATABLE_EXTREME("max")}},
     .kind = FunctionKind::kAggregate,
     .order_effect = OrderEffect::kNone,
     .partials = Partials::kGreatest},

    // Incremental refresh splits sums and means into these steps, so that it can store their partial results.
    {.name = "wide_sum",
     .forms = {{.signature = "value numeric -> decimal", .duckdb = "sum({0}){over}", .refine = WidenSum}},
     .kind = FunctionKind::kAggregate},
    {.name = "wide_add", .forms = {{"left decimal, right decimal -> $0", "({0} + {1})"}}},
    {.name = "narrow_sum", .forms = {{"sum decimal -> $0", "@fit_sum"}}},
    {.name = "mean_of_decimals", .forms = {{"sum decimal, count bigint -> $0", "@average"}}},
    {.name = "mean_of_integers",
     .forms = {{"sum decimal, count bigint -> double", "CAST(CAST({0} AS HUGEINT) AS DOUBLE) / {1}"}}},
    {.name = "high_part", .forms = {{"value double -> bigint", "@high_part"}}},
    {.name = "low_part", .forms = {{"value double -> bigint", "@low_part"}}},
    {.name = "without_parts",
     .forms = {{"value double -> array<double>", "list_sort(" MLV_WITHOUT_PARTS ")"}},
     .kind = FunctionKind::kAggregate},
    {.name = "join_parts", .forms = {{"high decimal, low decimal, others array<double> -> double", "@join_parts"}}},
};

#undef MLV_WITHOUT_PARTS
#undef MLV_REPEATABLE_SUM
#undef MLV_REPEATABLE_EXTREME

}  // namespace

FunctionTable InternalFunctions() { return kInternalFunctions; }

}  // namespace mlv::plan
