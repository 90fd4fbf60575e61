#include <algorithm>
#include <array>

#include "base/calendar.h"
#include "base/error_code.h"
#include "base/text.h"
#include "plan/coercion.h"
#include "plan/constant.h"
#include "plan/functions/families.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

struct TimestampUnit {
  std::string_view name;
  int64_t size;
  TypeId type = TypeId::kDayTimeInterval;
};

constexpr auto kTimestampUnits = std::to_array<TimestampUnit>({
    {"YEAR", 12, TypeId::kYearMonthInterval},
    {"QUARTER", 3, TypeId::kYearMonthInterval},
    {"MONTH", 1, TypeId::kYearMonthInterval},
    {"WEEK", 7 * kMicrosPerDay},
    {"DAY", kMicrosPerDay},
    {"DAYOFYEAR", kMicrosPerDay},
    {"HOUR", kMicrosPerHour},
    {"MINUTE", kMicrosPerMinute},
    {"SECOND", kMicrosPerSecond},
    {"MILLISECOND", kMicrosPerMilli},
    {"MICROSECOND", 1},
});

/// Replaces the unit's name with an interval of that length.
ExpressionPtr MeasureUnit(CallSite& call) {
  const std::string name = ToUpper(RequireConstantString(call.arguments[0], "the unit"));
  const auto* unit = std::ranges::find(kTimestampUnits, name, &TimestampUnit::name);
  if (unit == kTimestampUnits.end()) {
    throw Error({.code = ErrorCode::kInvalidParameter,
                 .message = Quote(name) + " is not a unit of time",
                 .hint = "Use YEAR, QUARTER, MONTH, WEEK, DAY, HOUR, MINUTE, SECOND, MILLISECOND or MICROSECOND."});
  }
  call.arguments[0] = MakeLiteral(Value(unit->size), unit->type);
  return nullptr;
}

ExpressionPtr NameSessionZone(CallSite& call) { return MakeString(call.settings.time_zone); }

/// Requires a TIMESTAMP argument, since Spark casts no other type implicitly for these functions.
ExpressionPtr RequireInstant(CallSite& call) {
  for (const ExpressionPtr& argument : call.arguments) {
    if (!argument->type.Is(TypeId::kTimestamp) && !argument->type.Is(TypeId::kNull))
      ThrowBadArguments(call, "it needs a TIMESTAMP");
  }
  return nullptr;
}

/// Handles the forms that take a date. A date alone means its midnight. A second argument would have the unsupported
/// type TIME, so it can only be NULL.
ExpressionPtr MakeTimestampOfDate(CallSite& call) {
  if (call.arguments.empty() || call.arguments.size() > 3) return nullptr;
  const DataType type = call.function->name.ends_with("ntz") ? TypeId::kTimestampNtz : TypeId::kTimestamp;
  const ExpressionPtr& date = call.arguments[0];
  if (!CanCastImplicitly(date->type, TypeId::kDate)) return nullptr;
  if (call.arguments.size() == 1) return Coerce(Coerce(date, TypeId::kDate, call.settings), type, call.settings);
  if (!call.arguments[1]->type.Is(TypeId::kNull)) ThrowUnsupported("the TIME type");
  return MakeNull(type);
}

constexpr std::string_view kPartsOfTimestamp =
    "year int, month int, day int, hour int, minute int, seconds decimal(16,6) -> timestamp";
constexpr std::string_view kPartsWithZone =
    "year int, month int, day int, hour int, minute int, seconds decimal(16,6), zone string -> timestamp";
constexpr std::string_view kPartsOfLocalTime =
    "year int, month int, day int, hour int, minute int, seconds decimal(16,6) -> timestamp_ntz";

constexpr FunctionSpec kTimestampFunctions[] = {
    {.name = "current_timestamp",
     .aliases = "now",
     .summary = "The moment at which the statement or run started.",
     .forms = {{"-> timestamp", "{clock}"}},
     .volatility = Volatility::kClock},
    {.name = "localtimestamp",
     .summary = "What the clocks of the session's time zone showed when the statement or run started.",
     .forms = {{"-> timestamp_ntz", "{@cast:timestamp}({clock})"}},
     .volatility = Volatility::kClock},
    {.name = "current_timezone",
     .summary = "The session's time zone.",
     .forms = {{.signature = "-> string", .refine = NameSessionZone}}},
    {.name = "hour",
     .summary = "The hour, from 0 to 23.",
     .forms = {{"time anytimestamp -> int", "{@micros_of_day:$0 -> bigint}({0}) // 3600000000"}}},
    {.name = "minute",
     .summary = "The minute, from 0 to 59.",
     .forms = {{"time anytimestamp -> int", "{@micros_of_day:$0 -> bigint}({0}) // 60000000 % 60"}}},
    {.name = "second",
     .summary = "The whole second, from 0 to 59.",
     .forms = {{"time anytimestamp -> int", "{@micros_of_day:$0 -> bigint}({0}) // 1000000 % 60"}}},
    {.name = "second_with_fraction",
     .forms = {{"time anytimestamp -> decimal(8,6)",
                "CAST({@micros_of_day:$0 -> bigint}({0}) % 60000000 AS DECIMAL(8,0)) * 0.000001"}},
     .spark = "extract(SECOND FROM {0})"},
    {.name = "date_trunc",
     .summary = "The start of the time's unit, from 'YEAR' down to 'MICROSECOND'; NULL for an unknown unit.",
     .forms = {{"unit string, time timestamp -> timestamp", "@truncate_timestamp"}}},
    {.name = "months_between",
     .summary = "The months from the start to the end, where a part of a month counts in 31sts, rounded to 8 decimals.",
     .forms = {{"end timestamp, start timestamp, round boolean = true -> double", "@months_between"}}},
    {.name = "timestampadd",
     .summary = "The time so many units later: `timestampadd(HOUR, 2, t)`.",
     .forms = {{.signature = "unit const string, amount bigint, start anytimestamp -> $2",
                .duckdb = "{@add_units:$2, $1, $0}({2}, {1}, {0})",
                .refine = MeasureUnit}}},
    {.name = "timestampdiff",
     .summary = "The whole units from the start to the end: `timestampdiff(HOUR, a, b)`.",
     .forms = {{.signature = "unit const string, start timestamp, end timestamp -> bigint",
                .duckdb = "{@count_units:$1, $2, $0}({1}, {2}, {0})",
                .refine = MeasureUnit}}},
    {.name = "make_timestamp",
     .aliases = "make_timestamp_ltz",
     .summary =
         "The moment at which the clocks of a zone, or of the session's, show these parts, or the midnight of a date.",
     .forms = {{kPartsOfTimestamp, "@make_timestamp"}, {kPartsWithZone, "@make_timestamp"}},
     .prepare = MakeTimestampOfDate},
    {.name = "try_make_timestamp",
     .aliases = "try_make_timestamp_ltz",
     .summary = "As `make_timestamp`, but NULL for invalid parts.",
     .forms = {{kPartsOfTimestamp, "@try_make_timestamp"}, {kPartsWithZone, "@try_make_timestamp"}},
     .prepare = MakeTimestampOfDate},
    {.name = "make_timestamp_ntz",
     .summary = "The TIMESTAMP_NTZ with these parts.",
     .forms = {{kPartsOfLocalTime, "@make_timestamp"}},
     .prepare = MakeTimestampOfDate},
    {.name = "try_make_timestamp_ntz",
     .summary = "As `make_timestamp_ntz`, but NULL for invalid parts.",
     .forms = {{kPartsOfLocalTime, "@try_make_timestamp"}},
     .prepare = MakeTimestampOfDate},
    {.name = "from_utc_timestamp",
     .summary = "What the zone's clocks show when those of UTC show the time.",
     .forms = {{"time timestamp, zone string -> timestamp", "{@convert_zone:string, string, $0}('UTC', {1}, {0})"}}},
    {.name = "to_utc_timestamp",
     .summary = "What the clocks of UTC show when the zone's show the time.",
     .forms = {{"time timestamp, zone string -> timestamp", "{@convert_zone:string, string, $0}({1}, 'UTC', {0})"}}},
    {.name = "convert_timezone",
     .summary = "What the target zone's clocks show when those of the source, or of the session's zone, show the time.",
     .forms = {{"source string, target string, time timestamp_ntz -> timestamp_ntz", "@convert_zone"},
               {"target string, time timestamp_ntz -> timestamp_ntz",
                "{@convert_zone:string, string, $1}({zone}, {0}, {1})"}},
     .display = "{name}(current_timezone(), {0}, {1})\n{name}({0}, {1}, {2})"},
    {.name = "unix_seconds",
     .summary = "The whole seconds since 1970 began in UTC.",
     .forms = {{"time timestamp -> bigint", "@unix_seconds"}},
     .prepare = RequireInstant},
    {.name = "unix_millis",
     .summary = "The whole milliseconds since 1970 began in UTC.",
     .forms = {{"time timestamp -> bigint", "@unix_millis"}},
     .prepare = RequireInstant},
    {.name = "unix_micros",
     .summary = "The microseconds since 1970 began in UTC.",
     .forms = {{"time timestamp -> bigint", "epoch_us({0})"}},
     .prepare = RequireInstant},
    {.name = "timestamp_seconds",
     .summary = "The moment so many seconds after 1970 began in UTC.",
     .forms = {{"seconds numeric -> timestamp", "@timestamp_seconds"}}},
    {.name = "timestamp_millis",
     .summary = "The moment so many milliseconds after 1970 began in UTC.",
     .forms = {{"milliseconds integral -> timestamp", "@timestamp_millis"}}},
    {.name = "timestamp_micros",
     .summary = "The moment so many microseconds after 1970 began in UTC.",
     .forms = {{"microseconds integral -> timestamp", "@timestamp_micros"}}},
};

}  // namespace

FunctionTable TimestampFunctions() { return kTimestampFunctions; }

}  // namespace mlv::plan
