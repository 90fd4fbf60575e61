#include "plan/coercion.h"
#include "plan/constant.h"
#include "plan/functions/families.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

ExpressionPtr FitFallback(CallSite& call) {
  const DataType& type = call.arguments[0]->type;
  if (!CanCastImplicitly(call.arguments[2]->type, type)) ThrowBadArguments(call, "the fallback has another type");
  call.arguments[2] = Coerce(call.arguments[2], type, call.settings);
  return nullptr;
}

ExpressionPtr RequirePositiveCount(CallSite& call) {
  if (RequireConstantInteger(call.arguments.back(), "a window function's count") <= 0) {
    ThrowBadArguments(call, "its count must be positive");
  }
  return nullptr;
}

constexpr std::string_view kOffsetSignature = "value any, offset const int = 1, fallback any = NULL -> $0";

constexpr FunctionSpec kWindowRows[] = {
    {.name = "row_number",
     .summary = "The row's position in its partition, from 1.",
     .forms = {{"-> int", "row_number(){over}"}},
     .order_effect = OrderEffect::kPosition,
     .reach = Reach::kEarlierRows},
    {.name = "rank",
     .summary = "One more than the number of rows that come strictly before.",
     .forms = {{"-> int", "rank(){over}"}},
     .display = "RANK()",
     .order_effect = OrderEffect::kNone,
     .reach = Reach::kEarlierRows},
    {.name = "dense_rank",
     .summary = "As `rank`, without gaps after ties.",
     .forms = {{"-> int", "dense_rank(){over}"}},
     .display = "DENSE_RANK()",
     .order_effect = OrderEffect::kNone,
     .reach = Reach::kEarlierRanks},
    {.name = "percent_rank",
     .summary = "The rank as a fraction from 0 to 1.",
     .forms = {{"-> double", "percent_rank(){over}"}},
     .display = "PERCENT_RANK()",
     .order_effect = OrderEffect::kNone,
     .reach = Reach::kLaterRows},
    {.name = "cume_dist",
     .summary = "The fraction of the partition that does not come after the row.",
     .forms = {{"-> double", "cume_dist(){over}"}},
     .order_effect = OrderEffect::kNone,
     .reach = Reach::kLaterRows},
    {.name = "ntile",
     .summary = "Which of so many nearly equal buckets the row is in, from 1.",
     .forms = {{.signature = "buckets const int = 1 -> int",
                .duckdb = "ntile({0}){over}",
                .refine = RequirePositiveCount}},
     .order_effect = OrderEffect::kPosition,
     .reach = Reach::kLaterRows},
    {.name = "lag",
     .summary = "The value so many rows earlier, or the fallback if there is no such row.",
     .forms = {{.signature = kOffsetSignature, .duckdb = "lag({*}{nulls}){over}", .refine = FitFallback}},
     .has_null_treatment = true,
     .order_effect = OrderEffect::kPosition,
     .reach = Reach::kEarlierRow},
    {.name = "lead",
     .summary = "The value so many rows later, or the fallback if there is no such row.",
     .forms = {{.signature = kOffsetSignature, .duckdb = "lead({*}{nulls}){over}", .refine = FitFallback}},
     .has_null_treatment = true,
     .order_effect = OrderEffect::kPosition,
     .reach = Reach::kLaterRows},
    {.name = "nth_value",
     .summary = "The value in the frame's row at this position, from 1.",
     .forms = {{.signature = "value any, position const int -> $0",
                .duckdb = "nth_value({*}{nulls}){over}",
                .refine = RequirePositiveCount}},
     .has_null_treatment = true,
     .order_effect = OrderEffect::kChoice},
};
constexpr auto kWindowFunctions = AllOfKind(FunctionKind::kWindow, kWindowRows);

}  // namespace

FunctionTable WindowFunctions() { return kWindowFunctions; }

}  // namespace mlv::plan
