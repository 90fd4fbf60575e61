#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/trigger.h"
#include "lake/fwd.h"
#include "pipeline/run_request.h"

// Schedules, which are stored in the lake. Instants are microseconds since 1970.
namespace mlv::schedule {

struct Schedule {
  /// The name, in lower case.
  std::string name;
  /// The steps to run, as lake::SelectSteps takes them. An empty list selects all.
  std::vector<std::string> selectors;
  Trigger trigger;
  /// The name of a time zone, in IANA's or Windows's form.
  std::string time_zone = "UTC";
  /// Intervals count from the start, or without one from the schedule's creation. A start in the past is due at once.
  std::optional<int64_t> start_micros;
  std::optional<int64_t> end_micros;
  bool is_full = false;
  /// Whether each run publishes all of its views or none.
  bool is_atomic = false;
  bool is_enabled = true;
  /// Free-form labels for a program that manages the schedule. The scheduler gives them no meaning.
  std::map<std::string, std::string> labels;

  /// StoreSchedule sets the id and the time of creation, and keeps both when it replaces a schedule.
  std::string id;
  int64_t created_micros = 0;
  /// When the schedule was last stored. Runs that were due before then are not caught up.
  int64_t changed_micros = 0;
};

/// The run that a schedule asks for.
pipeline::RunRequest RequestOf(const Schedule& schedule, lake::RunTrigger trigger);

/// Returns all schedules in order of name.
std::vector<Schedule> ListSchedules(const lake::Lake& lake);
/// Throws kScheduleNotFound.
Schedule GetSchedule(const lake::Lake& lake, std::string_view name);

enum class IfExists : uint8_t { kFail, kReplace };

/// Validates and stores a schedule, and returns it as stored. A new schedule keeps an `id` that it was given. Throws
/// kInvalidSchedule, kInvalidName, kInvalidTimeZone, kSelectedNotFound or kScheduleExists.
Schedule StoreSchedule(lake::Lake& lake, Schedule schedule, IfExists if_exists, int64_t now_micros);
/// Sets the schedule's id and times, and returns the text that StoreSchedule would write to replace `old`.
std::string StoredFormOf(Schedule& schedule, const std::optional<Schedule>& old, int64_t now_micros);
/// Throws kScheduleNotFound.
void DropSchedule(const lake::Lake& lake, std::string_view name);

/// The JSON of the API, which is also what is stored:
///
///     {"name": "nightly", "selectors": ["area:finance"], "time_zone": "Europe/Paris", "start": null, "end": null,
///      "full": false, "atomic": false, "enabled": true, "labels": {}, "id": "...", "created": "2026-05-01T08:00:00Z",
///      "changed": "...", "trigger": {"type": "daily", "times": ["03:00"], "every": 1}}
///
/// The other triggers are {"type": "interval", "seconds": 900}, {"type": "cron", "expression": "*/5 * * * *"},
/// {"type": "weekly", "times": [...], "weekdays": ["Monday"]}, {"type": "monthly", "times": [...], "every": 1} with
/// "day": 31 or with "week": 1 and "weekday": "Monday", and {"type": "change", "seconds": 30}.
std::string EncodeSchedule(const Schedule& schedule);
/// Parses the JSON of EncodeSchedule, in which only "trigger" is required. Throws kInvalidSchedule.
Schedule DecodeSchedule(std::string_view text);

}  // namespace mlv::schedule
