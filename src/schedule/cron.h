#pragma once

#include <bitset>
#include <string_view>

#include "base/calendar.h"

namespace mlv::schedule {

/// The five fields of a cron expression, each as the set of numbers that it allows.
struct Cron {
  std::bitset<64> minutes;
  std::bitset<64> hours;
  std::bitset<64> days;
  std::bitset<64> months;
  /// Monday is 1 and Sunday 7.
  std::bitset<64> weekdays;
  bool has_last_day = false;
  /// As in Unix, if both a day of the month and a weekday are given, a date needs to match only one of them.
  bool takes_either_day = false;

  bool Allows(CivilDate date, int weekday) const;
};

/// Parses an expression with lists, ranges, steps, names of months and days, L for a month's last day, or a nickname
/// such as @daily. Throws kInvalidSchedule.
Cron ParseCron(std::string_view expression);

}  // namespace mlv::schedule
