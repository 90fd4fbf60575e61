#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "schedule/schedule.h"

namespace mlv::schedule {

/// Validates a schedule's trigger, time zone, start and end. Throws kInvalidSchedule or kInvalidTimeZone.
void CheckTimetable(const Schedule& schedule);

/// Returns the first time after `after_micros` at which the schedule is due. Returns nothing if it is never due again,
/// or has an ON CHANGE trigger.
std::optional<int64_t> NextTime(const Schedule& schedule, int64_t after_micros);

/// Returns the trigger as SQL, such as "DAILY AT '03:00'".
std::string TriggerSql(const Trigger& trigger);

}  // namespace mlv::schedule
