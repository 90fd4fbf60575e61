#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/trigger.h"
#include "lake/lake.h"
#include "pipeline/run_request.h"

// Schedules, which are stored in the lake. Instants are microseconds since 1970.
namespace mlv::schedule {

struct Schedule {
  /// In lower case.
  std::string name;
  /// See lake::SelectViews. None means all.
  std::vector<std::string> selectors;
  Trigger trigger;
  /// IANA's or Windows's name.
  std::string time_zone = "UTC";
  /// Intervals count from the start, or without one from the creation. A start in the past is due at once.
  std::optional<int64_t> start_micros;
  std::optional<int64_t> end_micros;
  bool is_full = false;
  /// Its runs publish all their views or none.
  bool is_atomic = false;
  bool is_enabled = true;
  /// For a program that manages the schedule; LakeViews gives them no meaning.
  std::map<std::string, std::string> labels;

  /// StoreSchedule sets these, and a replacement keeps them.
  std::string id;
  int64_t created_micros = 0;
  /// When it was last stored. Nothing is made up for that was due before then.
  int64_t changed_micros = 0;
};

/// The run that a schedule asks for.
pipeline::RunRequest RequestOf(const Schedule& schedule, lake::RunTrigger trigger);

/// In order of name.
std::vector<Schedule> ListSchedules(const lake::Lake& lake);
/// Throws kScheduleNotFound.
Schedule GetSchedule(const lake::Lake& lake, std::string_view name);

enum class IfExists : uint8_t { kFail, kReplace };

/// Throws kInvalidSchedule, kInvalidName, kInvalidTimeZone, kSelectedNotFound or kScheduleExists. A new one keeps an
/// `id` that it was given.
Schedule StoreSchedule(lake::Lake& lake, Schedule schedule, IfExists if_exists, int64_t now_micros);
/// What StoreSchedule would write to the schedule's file, in place of `old`.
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
/// Only "trigger" is required. Throws kInvalidSchedule.
Schedule DecodeSchedule(std::string_view text);

}  // namespace mlv::schedule
