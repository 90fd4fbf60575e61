// Functions on intervals, and the internal functions to which arithmetic.cpp resolves operators on times.
#include "plan/coercion.h"
#include "plan/functions/families.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

bool IsIntervalOrNull(const ExpressionPtr& operand) {
  return operand->type.IsInterval() || operand->type.Is(TypeId::kNull);
}

ExpressionPtr UnifyIntervals(CallSite& call) {
  CoerceToCommonType(call.arguments, call.settings, "the intervals");
  return nullptr;
}

/// Puts the date or timestamp first, and gives it the type of the result.
ExpressionPtr PrepareTimeSum(CallSite& call) {
  ExpressionPtr& start = call.arguments[0];
  ExpressionPtr& amount = call.arguments[1];
  if (IsIntervalOrNull(start) && IsIntervalOrNull(amount)) return UnifyIntervals(call);
  if (!start->type.IsDatetime() && !amount->type.IsInterval()) std::swap(start, amount);
  if (amount->type.Is(TypeId::kNull)) amount = MakeNull(TypeId::kDayTimeInterval);
  const bool has_time = amount->type.Is(TypeId::kDayTimeInterval);
  if (has_time && start->type.Is(TypeId::kString)) {
    start = Coerce(start, TypeId::kTimestamp, call.settings);
    return Coerce(ResolveCall(call), TypeId::kString, call.settings);
  }
  if (!start->type.Is(TypeId::kDate) && !(start->type.IsTimestamp() && amount->type.IsInterval())) {
    ThrowBadArguments(call, "a date moves by a number of days or an interval, and a timestamp by an interval");
  }
  if (has_time && start->type.Is(TypeId::kDate) && amount->type.last_unit() != IntervalUnit::kDay) {
    start = Coerce(start, TypeId::kTimestamp, call.settings);
  }
  return nullptr;
}

/// Prepares a subtraction. Subtracting an interval becomes adding its negation with the function called `sum`.
ExpressionPtr PrepareDifferenceWith(std::string_view sum, CallSite& call) {
  ExpressionPtr& left = call.arguments[0];
  ExpressionPtr& right = call.arguments[1];
  if (left->type.IsInterval() && !IsIntervalOrNull(right))
    ThrowBadArguments(call, "only an interval can be taken from an interval");
  if (IsIntervalOrNull(right) && (left->type.IsInterval() || right->type.IsInterval())) {
    if (right->type.IsInterval()) right = MakeCall("negative", {right}, call.settings);
    call.function = FindFunction(sum);
    return ResolveCall(call);
  }
  const auto either_is = [&](TypeId id) { return left->type.Is(id) || right->type.Is(id); };
  if (left->type.Is(TypeId::kDate) && right->type.IsIntegral()) {
    return MakeCall("date_sub", call.arguments, call.settings);
  }
  if (either_is(TypeId::kString) && !right->type.Is(TypeId::kDate) && !call.settings.ansi) {
    ThrowBadArguments(call, "the string needs a CAST");
  }
  TypeId common = either_is(TypeId::kTimestamp) ? TypeId::kTimestamp : TypeId::kDate;
  if (either_is(TypeId::kTimestampNtz)) common = TypeId::kTimestampNtz;
  if (!CanCastImplicitly(left->type, common) || !CanCastImplicitly(right->type, common)) {
    ThrowBadArguments(call, "a timestamp moves by an interval");
  }
  left = Coerce(left, common, call.settings);
  right = Coerce(right, common, call.settings);
  return nullptr;
}

ExpressionPtr PrepareTimeDifference(CallSite& call) { return PrepareDifferenceWith("time+", call); }
ExpressionPtr PrepareTriedTimeDifference(CallSite& call) { return PrepareDifferenceWith("timetry_add", call); }

ExpressionPtr TypeAsDays(CallSite& call) {
  call.result = DataType::Interval(IntervalUnit::kDay, IntervalUnit::kDay);
  return nullptr;
}

ExpressionPtr PutIntervalFirst(CallSite& call) {
  if (!call.arguments[0]->type.IsInterval()) std::swap(call.arguments[0], call.arguments[1]);
  return nullptr;
}

constexpr FunctionForm kDatePlusNumber = {"start date, days smallintegral -> date", "{0} + CAST({1} AS INTEGER)"};
constexpr FunctionForm kDatePlusDays = {"start date, days days -> date", "{0} + CAST({1} // 86400000000 AS INTEGER)"};
constexpr FunctionForm kDateMinusDate = {
    .signature = "end date, start date -> days", .duckdb = "({0} - {1}) * 86400000000", .refine = TypeAsDays};
constexpr FunctionForm kTimestampMinusTimestamp = {"end anytimestamp, start anytimestamp -> daytime",
                                                   "@subtract_timestamps"};
constexpr std::string_view kDateAndMonths = "start date, months yearmonth -> date";
constexpr std::string_view kTimestampAndInterval = "start anytimestamp, amount interval -> $0";
constexpr std::string_view kTwoIntervals = "left interval, right interval -> $0";
constexpr std::string_view kMonthsAndNumber = "months yearmonth, number numeric -> yearmonth";
constexpr std::string_view kTimeAndNumber = "time daytime, number numeric -> daytime";

constexpr FunctionSpec kIntervalFunctions[] = {
    {.name = "make_ym_interval",
     .summary = "An interval of so many years and months.",
     .forms = {{"years int = 0, months int = 0 -> yearmonth", "@make_ym_interval"}}},
    {.name = "make_dt_interval",
     .summary = "An interval of so many days, hours, minutes and seconds.",
     .forms = {{"days int = 0, hours int = 0, minutes int = 0, seconds decimal(18,6) = 0.000000 -> daytime",
                "@make_dt_interval"}}},
    {.name = "time+",
     .forms = {kDatePlusNumber,
               kDatePlusDays,
               {kDateAndMonths, "@add_months"},
               {kTimestampAndInterval, "@shift_timestamp"},
               {kTwoIntervals, "@add_intervals"}},
     .prepare = PrepareTimeSum,
     .spark = "({0} + {1})"},
    {.name = "timetry_add",
     .forms = {kDatePlusNumber,
               kDatePlusDays,
               {kDateAndMonths, "@try_add_months"},
               {kTimestampAndInterval, "@try_shift_timestamp"},
               {kTwoIntervals, "@try_add_intervals"}},
     .prepare = PrepareTimeSum,
     .spark = "try_add({*})"},
    {.name = "time-",
     .forms = {kDateMinusDate, kTimestampMinusTimestamp},
     .prepare = PrepareTimeDifference,
     .spark = "({0} - {1})"},
    {.name = "timetry_subtract",
     .forms = {kDateMinusDate, kTimestampMinusTimestamp},
     .prepare = PrepareTriedTimeDifference,
     .spark = "try_subtract({*})"},
    {.name = "time*",
     .forms = {{kMonthsAndNumber, "@multiply_interval"}, {kTimeAndNumber, "@multiply_interval"}},
     .prepare = PutIntervalFirst,
     .spark = "({0} * {1})"},
    {.name = "timetry_multiply",
     .forms = {{kMonthsAndNumber, "@try_multiply_interval"}, {kTimeAndNumber, "@try_multiply_interval"}},
     .prepare = PutIntervalFirst,
     .spark = "try_multiply({*})"},
    {.name = "time/",
     .forms = {{kMonthsAndNumber, "@divide_interval"}, {kTimeAndNumber, "@divide_interval"}},
     .spark = "({0} / {1})"},
    {.name = "timetry_divide",
     .forms = {{kMonthsAndNumber, "@try_divide_interval"}, {kTimeAndNumber, "@try_divide_interval"}},
     .spark = "try_divide({*})"},
    {.name = "timediv",
     .forms = {{"left interval, right interval -> bigint", "@whole_quotient"}},
     .prepare = UnifyIntervals,
     .spark = "({0} div {1})"},
    {.name = "interval_amount", .forms = {{"value interval -> double", "{0}"}}},
    {.name = "interval_of_months",
     .forms = {{"months double -> yearmonth", "trunc({0})"}},
     .spark = "make_ym_interval(0, CAST({0} AS INT))"},
    {.name = "interval_of_micros",
     .forms = {{"microseconds double -> daytime", "trunc({0})"}},
     .spark = "(INTERVAL '0.000001' SECOND * CAST({0} AS BIGINT))"},
    // `extract` resolves to these functions for the fields of an interval.
    {.name = "interval_year", .forms = {{"months yearmonth -> int", "{0} // 12"}}, .spark = "extract(YEAR FROM {0})"},
    {.name = "interval_month",
     .forms = {{"months yearmonth -> tinyint", "{0} % 12"}},
     .spark = "extract(MONTH FROM {0})"},
    {.name = "interval_day",
     .forms = {{"time daytime -> int", "{0} // 86400000000"}},
     .spark = "extract(DAY FROM {0})"},
    {.name = "interval_hour",
     .forms = {{"time daytime -> tinyint", "{0} // 3600000000 % 24"}},
     .spark = "extract(HOUR FROM {0})"},
    {.name = "interval_minute",
     .forms = {{"time daytime -> tinyint", "{0} // 60000000 % 60"}},
     .spark = "extract(MINUTE FROM {0})"},
    {.name = "interval_second",
     .forms = {{"time daytime -> decimal(8,6)", "CAST({0} % 60000000 AS DECIMAL(8,0)) * 0.000001"}},
     .spark = "extract(SECOND FROM {0})"},
};

}  // namespace

FunctionTable IntervalFunctions() { return kIntervalFunctions; }

}  // namespace mlv::plan
