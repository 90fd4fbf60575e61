#include "schedule/timetable.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "base/duration.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/time_zone.h"
#include "schedule/cron.h"

namespace mlv::schedule {
namespace {

/// The days and the times of day, in local time, at which a cron or calendar trigger fires.
struct LocalTimes {
  std::function<bool(int64_t day)> has_day;
  std::vector<int> minutes;
  /// Whether the trigger fires in every hour, and so also in an hour that repeats when daylight saving time ends.
  bool is_hourly = false;
};

int WeekdayOf(int64_t day) { return static_cast<int>(FloorModulo(day + 3, 7)) + 1; }

LocalTimes TimesOfCron(const Cron& cron) {
  LocalTimes times{.has_day = [cron](int64_t day) { return cron.Allows(ToCivilDate(day), WeekdayOf(day)); },
                   .is_hourly = cron.hours.count() == 24};
  for (size_t minute = 0; minute < size_t{24} * 60; ++minute) {
    if (cron.hours[minute / 60] && cron.minutes[minute % 60]) times.minutes.push_back(static_cast<int>(minute));
  }
  return times;
}

bool IsDayOfTrigger(const Trigger& trigger, int64_t first_day, int64_t day) {
  const bool is_weekday = std::ranges::count(trigger.weekdays, WeekdayOf(day)) > 0;
  if (trigger.kind == TriggerKind::kDaily) return FloorModulo(day - first_day, trigger.every) == 0;
  if (trigger.kind == TriggerKind::kWeekly) return is_weekday;
  const CivilDate date = ToCivilDate(day);
  const CivilDate first = ToCivilDate(first_day);
  if (FloorModulo(((date.year - first.year) * 12) + date.month - first.month, trigger.every) != 0) return false;
  return trigger.week == 0 ? date.day == trigger.day : is_weekday && (date.day + 6) / 7 == trigger.week;
}

/// Converts a local time to an instant. A time that the clocks skip maps to the instant of the skip, and a time that
/// they repeat maps to its first occurrence.
int64_t FirstInstantOf(int64_t local, TimeZone zone) {
  int64_t instant = zone.ToInstant(local);
  while (zone.ToLocal(instant - kMicrosPerMinute) > local) instant -= kMicrosPerMinute;
  return instant;
}

std::optional<int64_t> FirstOnDay(const LocalTimes& times, int64_t day, TimeZone zone, int64_t after) {
  // No zone moves its clocks by more than this.
  constexpr int64_t kLargestShift = 3 * kMicrosPerHour;
  const int64_t earliest_local = zone.ToLocal(after) - kLargestShift;
  std::optional<int64_t> first;
  const auto consider = [&](int64_t instant) {
    if (instant > after) first = std::min(first.value_or(instant), instant);
  };
  for (const int minute : times.minutes) {
    const int64_t local = (day * kMicrosPerDay) + (minute * kMicrosPerMinute);
    if (local < earliest_local) continue;
    const int64_t instant = FirstInstantOf(local, zone);
    if (first && instant > *first) break;
    consider(instant);
    const int64_t shift = local + kLargestShift - zone.ToLocal(instant + kLargestShift);
    if (times.is_hourly && shift > 0 && zone.ToLocal(instant + shift) == local) consider(instant + shift);
  }
  return first;
}

std::optional<int64_t> NextLocalTime(const LocalTimes& times, TimeZone zone, int64_t after) {
  // The rarest date, a fifth weekday in February, comes every 28 years.
  constexpr int64_t kDaysSearched = int64_t{30} * 366;
  const int64_t today = FloorDivide(zone.ToLocal(after), kMicrosPerDay);
  for (int64_t day = today; day < today + kDaysSearched; ++day) {
    if (!times.has_day(day)) continue;
    if (const std::optional<int64_t> instant = FirstOnDay(times, day, zone, after)) return instant;
  }
  return std::nullopt;
}

std::optional<int64_t> NextIgnoringEnd(const Schedule& schedule, int64_t after) {
  const Trigger& trigger = schedule.trigger;
  if (trigger.kind == TriggerKind::kChange) return std::nullopt;
  const int64_t anchor = schedule.start_micros.value_or(schedule.created_micros);
  if (schedule.start_micros) after = std::max(after, anchor - 1);
  if (trigger.kind == TriggerKind::kInterval) {
    const int64_t length = trigger.seconds * kMicrosPerSecond;
    return anchor + ((FloorDivide(after - anchor, length) + 1) * length);
  }
  const TimeZone zone = TimeZone::GetAny(schedule.time_zone);
  if (trigger.kind == TriggerKind::kCron) return NextLocalTime(TimesOfCron(ParseCron(trigger.cron)), zone, after);
  const int64_t first_day = FloorDivide(zone.ToLocal(anchor), kMicrosPerDay);
  LocalTimes times{.has_day = [&](int64_t day) { return IsDayOfTrigger(trigger, first_day, day); },
                   .minutes = trigger.times};
  std::ranges::sort(times.minutes);
  return NextLocalTime(times, zone, after);
}

void RequireOfSchedule(bool holds, std::string_view rule) {
  if (!holds) throw Error(ErrorCode::kInvalidSchedule, std::string(rule));
}

void CheckCalendar(const Trigger& trigger) {
  const auto all_within = [](const std::vector<int>& numbers, int lowest, int highest) {
    return !numbers.empty() && std::ranges::min(numbers) >= lowest && std::ranges::max(numbers) <= highest;
  };
  RequireOfSchedule(all_within(trigger.times, 0, (24 * 60) - 1), "the schedule needs times of day, such as '03:00'");
  if (trigger.kind == TriggerKind::kDaily) {
    RequireOfSchedule(all_within({trigger.every}, 1, 366), "a schedule can repeat every 1 to 366 days");
  } else if (trigger.kind == TriggerKind::kWeekly) {
    RequireOfSchedule(all_within(trigger.weekdays, 1, 7), "a weekly schedule needs weekdays");
  } else {
    RequireOfSchedule(all_within({trigger.every}, 1, 12), "a schedule can repeat every 1 to 12 months");
    RequireOfSchedule(trigger.week == 0 ? all_within({trigger.day}, 1, 31)
                                        : all_within({trigger.week}, 1, 5) && all_within(trigger.weekdays, 1, 7),
                      "a monthly schedule needs a day from 1 to 31, or a week from 1 to 5 and a weekday");
  }
}

std::string CalendarSql(const Trigger& trigger) {
  std::vector<std::string> weekdays;
  weekdays.reserve(trigger.weekdays.size());
  for (const int weekday : trigger.weekdays)
    weekdays.push_back(ToUpper(kWeekdayNames.at(static_cast<size_t>(weekday - 1))));
  if (trigger.kind == TriggerKind::kDaily)
    return trigger.every == 1 ? "DAILY" : fmt::format("EVERY {} DAYS", trigger.every);
  if (trigger.kind == TriggerKind::kWeekly) return fmt::format("WEEKLY ON {}", fmt::join(weekdays, ", "));
  return fmt::format("{} ON {}", trigger.every == 1 ? "MONTHLY" : fmt::format("EVERY {} MONTHS", trigger.every),
                     trigger.week == 0
                         ? fmt::format("DAY {}", trigger.day)
                         : fmt::format("{} {}", kWeekNames.at(static_cast<size_t>(trigger.week - 1)), weekdays.at(0)));
}

}  // namespace

void CheckTimetable(const Schedule& schedule) {
  constexpr int64_t kMostSeconds = int64_t{36'525} * 86'400;
  const Trigger& trigger = schedule.trigger;
  TimeZone::GetAny(schedule.time_zone);
  RequireOfSchedule(!schedule.start_micros || !schedule.end_micros || *schedule.start_micros < *schedule.end_micros,
                    "the schedule ends before it starts");
  if (trigger.kind == TriggerKind::kChange) {
    RequireOfSchedule(trigger.seconds >= 0 && trigger.seconds <= kMostSeconds,
                      "a quiet period is from 0 seconds to a century");
    return;
  }
  if (trigger.kind == TriggerKind::kInterval) {
    RequireOfSchedule(trigger.seconds > 0 && trigger.seconds <= kMostSeconds,
                      "an interval is from 1 second to a century");
  } else if (trigger.kind != TriggerKind::kCron) {
    CheckCalendar(trigger);
  }
  RequireOfSchedule(NextIgnoringEnd(schedule, schedule.created_micros).has_value(),
                    "the schedule names a day that never comes");
}

std::optional<int64_t> NextTime(const Schedule& schedule, int64_t after_micros) {
  const std::optional<int64_t> next = NextIgnoringEnd(schedule, after_micros);
  return next && schedule.end_micros && *next > *schedule.end_micros ? std::nullopt : next;
}

std::string TriggerSql(const Trigger& trigger) {
  if (trigger.kind == TriggerKind::kInterval) return "EVERY " + ToUpper(FormatDuration(trigger.seconds));
  if (trigger.kind == TriggerKind::kChange) return "ON CHANGE QUIET " + ToUpper(FormatDuration(trigger.seconds));
  if (trigger.kind == TriggerKind::kCron) return "CRON " + QuoteString(trigger.cron);
  std::vector<std::string> times;
  times.reserve(trigger.times.size());
  for (const int minute : trigger.times) times.push_back(QuoteString(FormatMinuteOfDay(minute)));
  return fmt::format("{} AT {}", CalendarSql(trigger), fmt::join(times, ", "));
}

}  // namespace mlv::schedule
