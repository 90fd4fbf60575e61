#include <fmt/format.h>

#include "base/calendar.h"
#include "base/calendar_interval.h"
#include "base/error.h"
#include "base/text.h"
#include "plan/binder/definition.h"
#include "plan/constant.h"
#include "plan/functions/families.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

// These functions compute the value from which the binder adds a column of windows; see binder/time_windows.h.

/// Parses the argument at `index`, such as '10 minutes', into microseconds. A day counts as 24 hours.
int64_t MicrosOfDuration(const CallSite& call, size_t index) {
  const std::string text = RequireConstantString(call.arguments[index], "the duration of a window");
  const std::optional<CalendarInterval> duration = CalendarInterval::Parse(text);
  if (!duration) ThrowBadArguments(call, QuoteString(text) + " is not a duration such as '10 minutes'");
  constexpr int kMostDays = 10'000'000;
  if (duration->months != 0 || std::abs(duration->days) > kMostDays)
    ThrowBadArguments(call, "a window cannot last months or years, for which there is date_trunc");
  return (duration->days * kMicrosPerDay) + duration->micros;
}

/// If the first argument is itself a window, replaces it by that window's last microsecond.
ExpressionPtr TakeTimeOfWindow(CallSite& call) {
  if (!call.arguments.empty() && call.arguments[0]->type.Is(TypeId::kStruct))
    call.arguments[0] = MakeCall("window_time", {call.arguments[0]}, call.settings);
  return nullptr;
}

std::string TimeOfMicrosSql(const std::string& micros, bool is_local) {
  return is_local ? fmt::format("TIMESTAMP_NTZ '1970-01-01' + INTERVAL '0.000001' SECOND * ({})", micros)
                  : fmt::format("timestamp_micros({})", micros);
}

/// Builds the window that contains the time, or an array of all such windows if the slide is shorter than the duration.
ExpressionPtr ComputeTimeWindows(CallSite& call) {
  constexpr int64_t kMostOverlapping = 10'000;
  const int64_t duration = MicrosOfDuration(call, 1);
  const int64_t slide = call.arguments.size() > 2 ? MicrosOfDuration(call, 2) : duration;
  const int64_t offset = call.arguments.size() > 3 ? MicrosOfDuration(call, 3) : 0;
  if (duration <= 0 || slide <= 0) ThrowBadArguments(call, "its duration and its slide must be positive");
  if (slide > duration) ThrowBadArguments(call, "its slide cannot be longer than its duration");
  if (std::abs(offset) >= slide) ThrowBadArguments(call, "its offset must be shorter than its slide");
  if (duration / slide > kMostOverlapping)
    ThrowUnsupported(fmt::format("over {} windows for one row", kMostOverlapping));
  const bool is_local = call.arguments[0]->type.Is(TypeId::kTimestampNtz);
  const std::string micros =
      is_local ? "bigint(CAST(CAST(time - TIMESTAMP_NTZ '1970-01-01' AS INTERVAL SECOND) AS DECIMAL(19,6)) * 1000000)"
               : "unix_micros(time)";
  const auto window_from = [&](const std::string& start) {
    return fmt::format("named_struct('start', {}, 'end', {})", TimeOfMicrosSql(start, is_local),
                       TimeOfMicrosSql(fmt::format("{} + {}L", start, duration), is_local));
  };
  const std::string last = fmt::format("({0} - pmod({0} - {1}L, {2}L))", micros, offset, slide);
  const std::string sql =
      slide == duration
          ? window_from(last)
          : fmt::format(
                "transform(filter(transform(sequence(0L, {}L), step -> {} - step * {}L), begins -> {} < begins + "
                "{}L), begins -> {})",
                (duration - 1) / slide, last, slide, micros, duration, window_from("begins"));
  return BindDefinition(sql, {{"time", call.arguments[0]}}, call.settings);
}

constexpr FunctionSpec kTimeWindowFunctions[] = {
    {.name = "window",
     .summary = "The window of time that holds the row, as a column `window` with `start` and `end`. With a shorter "
                "slide, the row is repeated for each window. Rows without a time are left out.",
     .forms = {{.signature = "time anytimestamp, duration const string -> struct", .refine = ComputeTimeWindows},
               {.signature = "time anytimestamp, duration const string, slide const string, offset const string = "
                             "'0 seconds' -> struct",
                .refine = ComputeTimeWindows}},
     .prepare = TakeTimeOfWindow,
     .display = "window"},
    {.name = "session_window",
     .summary = "For GROUP BY: the rows of each group that follow each other within the gap, such as '5 minutes', as a "
                "column `session_window` with `start` and `end`.",
     .forms = {{.signature = "time anytimestamp, gap string",
                .definition = "named_struct('start', time, 'end', time + CAST(gap AS INTERVAL))"},
               {.signature = "time anytimestamp, gap daytime",
                .definition = "named_struct('start', time, 'end', time + gap)"},
               {.signature = "time anytimestamp, gap calendar",
                .definition = "named_struct('start', time, 'end', time + gap)"}},
     .prepare = TakeTimeOfWindow,
     .display = "session_window"},
    {.name = "window_time",
     .summary = "The last microsecond of a window.",
     .forms = {{.signature = "span struct", .definition = "span.`end` - INTERVAL '0.000001' SECOND"}}},
};

}  // namespace

FunctionTable TimeWindowFunctions() { return kTimeWindowFunctions; }

}  // namespace mlv::plan
