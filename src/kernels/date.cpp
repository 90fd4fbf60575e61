#include <fmt/format.h>

#include <array>
#include <cstdlib>

#include "base/calendar.h"
#include "base/error_code.h"
#include "base/text.h"
#include "kernels/clock_arithmetic.h"
#include "kernels/last_read.h"
#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

std::optional<int64_t> FitDate(int64_t days, const KernelCall& call) {
  return days == static_cast<int32_t>(days) ? days : RequireInRange(std::nullopt, call);
}

std::optional<int64_t> AddMonthsToDate(const Arguments& arguments) {
  return FitDate(AddMonths(arguments.Integer(0), arguments.Integer(1)), arguments.call());
}

std::optional<int64_t> MakeDate(const Arguments& arguments) {
  constexpr int64_t kMostYearsInJava = 999'999'999;
  const CivilDate date{.year = static_cast<int>(arguments.Integer(0)),
                       .month = static_cast<int>(arguments.Integer(1)),
                       .day = static_cast<int>(arguments.Integer(2))};
  if (IsValid(date) && std::abs(arguments.Integer(0)) <= kMostYearsInJava)
    return FitDate(ToDays(date), arguments.call());
  return arguments.call().Refuse(ErrorCode::kDatetimeOutOfBounds,
                                 fmt::format("there is no date {}-{}-{}", date.year, date.month, date.day));
}

/// Returns the day of the week, where Monday is 0.
int64_t WeekdayOf(int64_t days) { return FloorModulo(days + 3, 7); }

std::optional<int64_t> FindWeekday(std::string_view name) {
  constexpr auto kDays =
      std::to_array<std::string_view>({"MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY"});
  const std::string upper = ToUpper(name);
  const auto* found = std::ranges::find_if(kDays, [&](std::string_view day) {
    return upper == day || upper == day.substr(0, 2) || upper == day.substr(0, 3);
  });
  return found == kDays.end() ? std::nullopt : std::optional(found - kDays.begin());
}

std::optional<int64_t> NextWeekday(const Arguments& arguments, std::optional<int64_t> weekday) {
  if (!weekday)
    return arguments.call().Refuse(ErrorCode::kInvalidParameter,
                                   QuoteString(arguments.Text(1)) + " is not a day of the week");
  const int64_t tomorrow = arguments.Integer(0) + 1;
  return tomorrow + FloorModulo(*weekday - WeekdayOf(tomorrow), 7);
}

/// A unit to truncate to: a fixed number of microseconds, or else a number of months.
struct Period {
  std::string_view name;
  int64_t micros = 0;
  int months = 0;
};

constexpr int64_t kMicrosPerWeek = 7 * kMicrosPerDay;

const Period* FindPeriod(std::string_view name) {
  static constexpr auto kPeriods = std::to_array<Period>({
      {"MICROSECOND", 1},
      {"MILLISECOND", kMicrosPerMilli},
      {"SECOND", kMicrosPerSecond},
      {"MINUTE", kMicrosPerMinute},
      {"HOUR", kMicrosPerHour},
      {"DAY", kMicrosPerDay},
      {"DD", kMicrosPerDay},
      {"WEEK", kMicrosPerWeek},
      {"MONTH", 0, 1},
      {"MON", 0, 1},
      {"MM", 0, 1},
      {"QUARTER", 0, 3},
      {"YEAR", 0, 12},
      {"YYYY", 0, 12},
      {"YY", 0, 12},
  });
  const auto* found = std::ranges::find(kPeriods, ToUpper(name), &Period::name);
  return found == kPeriods.end() ? nullptr : found;
}

bool SpansDays(const Period& period) { return period.months > 0 || period.micros == kMicrosPerWeek; }

int64_t FirstDayOf(const Period& period, int64_t days) {
  if (period.months == 0) return days - WeekdayOf(days);
  const CivilDate date = ToCivilDate(days);
  return ToDays({.year = date.year, .month = date.month - ((date.month - 1) % period.months)});
}

std::optional<int64_t> TruncateDate(const Arguments& arguments, const Period* period) {
  if (period == nullptr || !SpansDays(*period)) return std::nullopt;
  return FirstDayOf(*period, arguments.Integer(0));
}

std::optional<int64_t> TruncateTimestamp(const Arguments& arguments, const Period* period) {
  if (period == nullptr) return std::nullopt;
  const TimeZone zone = arguments.call().zone;
  const int64_t local = zone.ToLocal(arguments.Integer(1));
  if (SpansDays(*period)) return zone.ToInstant(FirstDayOf(*period, FloorDivide(local, kMicrosPerDay)) * kMicrosPerDay);
  return MoveOnClock(arguments.Integer(1), local - FloorModulo(local, period->micros), zone);
}

constexpr Kernel kDateKernels[] = {
    {"add_months", Strict<AddMonthsToDate>},
    {"try_add_months", Strict<AddMonthsToDate>},
    {"make_date", Strict<MakeDate>, Raises::kInAnsiMode},
    {"next_day", StrictWithParsed<1, FindWeekday, NextWeekday>},
    {"truncate_date", StrictWithParsed<1, FindPeriod, TruncateDate>, Raises::kNever},
    {"truncate_timestamp", StrictWithParsed<0, FindPeriod, TruncateTimestamp>, Raises::kNever},
};

}  // namespace

KernelTable DateKernels() { return kDateKernels; }

}  // namespace mlv::kernels
