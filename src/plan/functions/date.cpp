#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error_code.h"
#include "base/text.h"
#include "plan/coercion.h"
#include "plan/constant.h"
#include "plan/functions/families.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

/// Casts a string that gives the number of days to INT. Spark allows that for a constant, or in ANSI mode.
ExpressionPtr ReadDaysFromText(CallSite& call) {
  if (call.arguments.size() != 2) return nullptr;
  ExpressionPtr& days = call.arguments[1];
  if (days->type.Is(TypeId::kString) && (call.settings.ansi || IsConstant(days))) {
    days = MakeCast(days, TypeId::kInt, CastMode::kAnsi, call.settings.time_zone);
  }
  return nullptr;
}

struct ExtractedField {
  std::string_view names;
  std::string_view function;
  /// The field's unit, if an interval can have this field.
  std::optional<IntervalUnit> unit;
};

constexpr auto kExtractedFields = std::to_array<ExtractedField>({
    {"year y years yr yrs", "year", IntervalUnit::kYear},
    {"yearofweek", "year_of_week"},
    {"quarter qtr", "quarter"},
    {"month mon mons months", "month", IntervalUnit::kMonth},
    {"week w weeks", "weekofyear"},
    {"day d days", "day", IntervalUnit::kDay},
    {"dayofweek dow", "dayofweek"},
    {"dayofweek_iso dow_iso", "iso_day_of_week"},
    {"doy", "dayofyear"},
    {"hour h hours hr hrs", "hour", IntervalUnit::kHour},
    {"minute m min mins minutes", "minute", IntervalUnit::kMinute},
    {"second s sec seconds secs", "second_with_fraction", IntervalUnit::kSecond},
});

ExpressionPtr ChooseExtractedField(CallSite& call) {
  if (const std::optional<Value> value = EvaluateConstant(call.arguments[0]); value && value->is_null())
    return MakeNull(TypeId::kDouble);
  const std::string name = ToLower(RequireConstantString(call.arguments[0], "the field"));
  const auto* field = std::ranges::find_if(kExtractedFields, [&](const ExtractedField& candidate) {
    return std::ranges::count(Split(candidate.names, ' '), name) > 0;
  });
  const ExpressionPtr& source = call.arguments[1];
  const DataType& type = source->type;
  if (field != kExtractedFields.end() && field->unit && type.Is(TypeId::kCalendarInterval))
    return MakeCall("calendar_" + ToLower(IntervalUnitName(*field->unit)), {source});
  if (field != kExtractedFields.end() && !type.IsInterval()) return MakeCall(field->function, {source}, call.settings);
  if (field == kExtractedFields.end() || !field->unit || *field->unit < type.first_unit() ||
      *field->unit > type.last_unit()) {
    throw Error(ErrorCode::kInvalidQuery, fmt::format("{} has no field {}", type.ToSql(), Quote(name)));
  }
  return MakeCall("interval_" + ToLower(IntervalUnitName(*field->unit)), {source}, call.settings);
}

constexpr FunctionForm kExtractForm = {.signature = "field const string, source any -> int",
                                       .refine = ChooseExtractedField};

constexpr FunctionSpec kDateFunctions[] = {
    {.name = "current_date",
     .aliases = "curdate",
     .summary = "The date on which the statement or run started, in the session's time zone.",
     .forms = {{"-> date", "{@cast:timestamp}({clock})"}},
     .volatility = Volatility::kDate,
     .display = "current_date()"},
    {.name = "date_add",
     .aliases = "dateadd",
     .summary = "The date so many days later. With a unit before the arguments, it is `timestampadd`.",
     .forms = {{"start date, days smallintegral -> date", "{0} + CAST({1} AS INTEGER)"}},
     .prepare = ReadDaysFromText,
     .display = "date_add({*})"},
    {.name = "date_sub",
     .summary = "The date so many days earlier.",
     .forms = {{"start date, days smallintegral -> date", "{0} - CAST({1} AS INTEGER)"}},
     .prepare = ReadDaysFromText},
    {.name = "datediff",
     .aliases = "date_diff",
     .summary =
         "The number of days from the start to the end. With a unit before the arguments, it is `timestampdiff`.",
     .forms = {{"end date, start date -> int", "{0} - {1}"}}},
    {.name = "add_months",
     .summary = "The date so many months later, or the last day of that month if it is too short.",
     .forms = {{"start date, months int -> date", "@add_months"}}},
    {.name = "last_day",
     .summary = "The last day of the date's month.",
     .forms = {{"date date -> date", "last_day({0})"}}},
    {.name = "next_day",
     .summary = "The first later date that falls on a day of the week, such as 'MO', 'Mon' or 'Monday'.",
     .forms = {{"start date, weekday string -> date", "@next_day"}}},
    {.name = "trunc",
     .summary = "The first day of the date's 'YEAR', 'QUARTER', 'MONTH' or 'WEEK'; NULL for any other unit.",
     .forms = {{"date date, unit string -> date", "@truncate_date"}}},
    {.name = "make_date",
     .summary = "The date with these parts.",
     .forms = {{"year int, month int, day int -> date", "@make_date"}}},
    {.name = "unix_date",
     .summary = "The number of days since 1970-01-01.",
     .forms = {{"date date -> int", "{0} - DATE '1970-01-01'"}}},
    {.name = "date_from_unix_date",
     .summary = "The date so many days after 1970-01-01.",
     .forms = {{"days int -> date", "DATE '1970-01-01' + {0}"}}},
    {.name = "year",
     .summary = "The year.",
     .forms = {{"date date -> int", "year({0})"}},
     .null_from = NullFrom::kFirstArgument},
    {.name = "quarter", .summary = "The quarter, from 1 to 4.", .forms = {{"date date -> int", "quarter({0})"}}},
    {.name = "month",
     .summary = "The month, from 1 to 12.",
     .forms = {{"date date -> int", "month({0})"}},
     .null_from = NullFrom::kFirstArgument},
    {.name = "day",
     .aliases = "dayofmonth",
     .summary = "The day of the month.",
     .forms = {{"date date -> int", "day({0})"}}},
    {.name = "dayofyear", .summary = "The day of the year, from 1.", .forms = {{"date date -> int", "dayofyear({0})"}}},
    {.name = "dayofweek",
     .summary = "The day of the week, from 1 for Sunday to 7.",
     .forms = {{"date date -> int", "dayofweek({0}) + 1"}}},
    {.name = "weekday",
     .summary = "The day of the week, from 0 for Monday to 6.",
     .forms = {{"date date -> int", "isodow({0}) - 1"}}},
    {.name = "weekofyear",
     .summary = "The week of the year by ISO 8601.",
     .forms = {{"date date -> int", "weekofyear({0})"}}},
    {.name = "dayname",
     .summary = "The first three letters of the day's English name.",
     .forms = {{"date date -> string", "left(dayname({0}), 3)"}}},
    {.name = "monthname",
     .summary = "The first three letters of the month's English name.",
     .forms = {{"date date -> string", "left(monthname({0}), 3)"}}},
    {.name = "extract",
     .summary = "A field of a date, timestamp or interval: `extract(YEAR FROM d)`. SECOND is a DECIMAL(8,6).",
     .forms = {kExtractForm},
     .display = "extract({0} FROM {1})"},
    {.name = "date_part", .summary = "The same as `extract`: `date_part('YEAR', d)`.", .forms = {kExtractForm}},
    {.name = "datepart",
     .summary = "The same as `date_part`.",
     .forms = {kExtractForm},
     .display = "datepart({0} FROM {1})"},
    {.name = "year_of_week", .forms = {{"date date -> int", "isoyear({0})"}}, .spark = "extract(YEAROFWEEK FROM {0})"},
    {.name = "iso_day_of_week",
     .forms = {{"date date -> int", "isodow({0})"}},
     .spark = "extract(DAYOFWEEK_ISO FROM {0})"},
};

}  // namespace

FunctionTable DateFunctions() { return kDateFunctions; }

}  // namespace mlv::plan
