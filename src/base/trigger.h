#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mlv {

enum class TriggerKind : uint8_t { kInterval, kCron, kDaily, kWeekly, kMonthly, kChange };

/// When a schedule fires. Each kind uses only the fields that name it.
struct Trigger {
  TriggerKind kind = TriggerKind::kInterval;
  /// kInterval: the time between runs. kChange: how long the sources must have been quiet.
  int64_t seconds = 0;
  /// kCron: minute, hour, day, month and weekday.
  std::string cron;
  /// kDaily, kWeekly, kMonthly: minutes after midnight.
  std::vector<int> times;
  /// kDaily, kMonthly: the number of days or months between runs, counted from the schedule's start.
  int every = 1;
  /// kWeekly: the days to run on. kMonthly with a `week`: exactly one day. Monday is 1 and Sunday 7.
  std::vector<int> weekdays;
  /// kMonthly sets either `day`, the day of the month (1 to 31), or `week`, the occurrence of the weekday (1 to 5).
  int day = 0;
  int week = 0;

  bool operator==(const Trigger&) const = default;
};

inline constexpr std::array<std::string_view, 7> kWeekdayNames = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                                  "Friday", "Saturday", "Sunday"};
inline constexpr std::array<std::string_view, 5> kWeekNames = {"FIRST", "SECOND", "THIRD", "FOURTH", "FIFTH"};

/// Returns 1 (Monday) to 7 for a weekday's name or its first three letters, in any letter case.
std::optional<int> FindWeekday(std::string_view name);
/// Parses a time such as "03:00" to minutes after midnight.
std::optional<int> ParseMinuteOfDay(std::string_view text);
std::string FormatMinuteOfDay(int minute);

}  // namespace mlv
