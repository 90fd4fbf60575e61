#include "plan/functions/families.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

/// Refuses operands that a calendar interval cannot be added to. A number would otherwise pass for a timestamp's text.
ExpressionPtr RefuseNumberBesideCalendar(CallSite& call) {
  for (const ExpressionPtr& operand : call.arguments) {
    if (operand->type.IsNumeric() || operand->type.Is(TypeId::kBoolean))
      ThrowBadArguments(call, "it needs a date or a timestamp");
    if (operand->type.IsInterval()) ThrowBadArguments(call, "the intervals must be of one kind");
  }
  return nullptr;
}

constexpr std::string_view kCalendarParts =
    "years int = 0, months int = 0, weeks int = 0, days int = 0, hours int = 0, mins int = 0, "
    "secs decimal(18,6) = 0.000000 -> calendar";

constexpr FunctionSpec kCalendarIntervalFunctions[] = {
    {.name = "make_interval",
     .summary =
         "An INTERVAL that may have months and days together. It moves a date or timestamp, but cannot be compared "
         "or stored.",
     .forms = {{kCalendarParts, "@make_interval"}}},
    {.name = "try_make_interval",
     .summary = "As `make_interval`, but NULL on overflow in ANSI mode too.",
     .forms = {{kCalendarParts, "@try_make_interval"}}},
    // arithmetic.cpp resolves an operator to one of these functions if an operand is a calendar interval.
    {.name = "calendar+",
     .forms = {{"left calendar, right calendar -> calendar", "@add_calendars"},
               {"start anytimestamp, amount calendar -> $0", "@shift_by_calendar"},
               {"start date, amount calendar -> date", "@shift_date_by_calendar"},
               {.signature = "start string, amount calendar", .definition = "string(timestamp(start) + amount)"},
               {.signature = "amount calendar, start any", .definition = "start + amount"}},
     .prepare = RefuseNumberBesideCalendar,
     .spark = "({0} + {1})"},
    {.name = "calendar-", .forms = {{.signature = "start any, amount calendar", .definition = "start + (-amount)"}}},
    {.name = "calendar*",
     .forms = {{"amount calendar, factor double -> calendar", "@multiply_calendar"},
               {.signature = "factor double, amount calendar", .definition = "amount * factor"}},
     .spark = "({0} * {1})"},
    {.name = "calendar/",
     .forms = {{"amount calendar, divisor double -> calendar", "@divide_calendar"}},
     .spark = "({0} / {1})"},
    // `extract` resolves to these functions for the fields of a calendar interval.
    {.name = "calendar_year",
     .forms = {{"amount calendar -> int", "{@calendar_months:$0 -> bigint}({0}) // 12"}},
     .spark = "extract(YEAR FROM {0})"},
    {.name = "calendar_month",
     .forms = {{"amount calendar -> tinyint", "{@calendar_months:$0 -> bigint}({0}) % 12"}},
     .spark = "extract(MONTH FROM {0})"},
    {.name = "calendar_day", .forms = {{"amount calendar -> int", "@calendar_days"}}, .spark = "extract(DAY FROM {0})"},
    {.name = "calendar_hour",
     .forms = {{"amount calendar -> tinyint", "{@calendar_micros:$0 -> bigint}({0}) // 3600000000 % 24"}},
     .spark = "extract(HOUR FROM {0})"},
    {.name = "calendar_minute",
     .forms = {{"amount calendar -> tinyint", "{@calendar_micros:$0 -> bigint}({0}) // 60000000 % 60"}},
     .spark = "extract(MINUTE FROM {0})"},
    {.name = "calendar_second",
     .forms = {{"amount calendar -> decimal(8,6)",
                "CAST({@calendar_micros:$0 -> bigint}({0}) % 60000000 AS DECIMAL(8,0)) * 0.000001"}},
     .spark = "extract(SECOND FROM {0})"},
};

}  // namespace

FunctionTable CalendarIntervalFunctions() { return kCalendarIntervalFunctions; }

}  // namespace mlv::plan
