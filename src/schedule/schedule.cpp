#include "schedule/schedule.h"

#include <fmt/format.h>

#include "base/error_code.h"
#include "base/text.h"
#include "base/uuid.h"
#include "lake/catalog.h"
#include "lake/graph.h"
#include "schedule/documents.h"
#include "schedule/timetable.h"
#include "write/locks.h"
#include "write/namespace.h"

namespace mlv::schedule {
namespace {

std::optional<Schedule> ReadSchedule(const lake::Lake& lake, std::string_view name) {
  const storage::Place file = FilesOfSchedules(lake).Definition(name);
  const std::optional<std::string> bytes = file.Read();
  if (!bytes) return std::nullopt;
  try {
    Schedule schedule = DecodeSchedule(*bytes);
    schedule.name = lake::FoldNamePart(name);
    CheckTimetable(schedule);
    return schedule;
  } catch (const Error& error) {
    throw Error({.code = error.code(),
                 .message = fmt::format("{}: {}", file.path(), error.message()),
                 .hint = "Drop the schedule, and create it again."});
  }
}

[[noreturn]] void ThrowNoSchedule(const lake::Lake& lake, std::string_view name) {
  throw Error({.code = ErrorCode::kScheduleNotFound,
               .message = "there is no schedule " + Quote(name),
               .hint = SuggestNames(name, FilesOfSchedules(lake).Names())});
}

}  // namespace

pipeline::RunRequest RequestOf(const Schedule& schedule, lake::RunTrigger trigger) {
  return {.selectors = schedule.selectors,
          .mode = schedule.is_full ? refresh::Mode::kFull : refresh::Mode::kAutomatic,
          .origin = lake::RunOrigin{.trigger = trigger, .schedule = schedule.name, .is_atomic = schedule.is_atomic}};
}

std::vector<Schedule> ListSchedules(const lake::Lake& lake) {
  std::vector<Schedule> schedules;
  for (const std::string& name : FilesOfSchedules(lake).Names()) {
    if (std::optional<Schedule> schedule = ReadSchedule(lake, name)) schedules.push_back(std::move(*schedule));
  }
  return schedules;
}

Schedule GetSchedule(const lake::Lake& lake, std::string_view name) {
  std::optional<Schedule> schedule = ReadSchedule(lake, name);
  if (!schedule) ThrowNoSchedule(lake, name);
  return std::move(*schedule);
}

Schedule StoreSchedule(lake::Lake& lake, Schedule schedule, IfExists if_exists, int64_t now_micros) {
  schedule.name = lake::FoldNamePart(schedule.name);
  const auto lock = write::LockNames(lake);
  const std::optional<Schedule> old = ReadSchedule(lake, schedule.name);
  if (old && if_exists == IfExists::kFail) {
    throw Error({.code = ErrorCode::kScheduleExists,
                 .message = fmt::format("schedule {} already exists", Quote(schedule.name)),
                 .hint = "Replace it, or choose another name."});
  }
  // A schedule whose views are gone can still be paused.
  if (!old || old->selectors != schedule.selectors) {
    lake::Catalog catalog(lake);
    lake::SelectSteps(lake, lake::Graph(catalog), schedule.selectors);
  }
  FilesOfSchedules(lake).Definition(schedule.name).Replace(StoredFormOf(schedule, old, now_micros));
  return schedule;
}

std::string StoredFormOf(Schedule& schedule, const std::optional<Schedule>& old, int64_t now_micros) {
  // The schedule's name becomes part of the file name of a run's marker.
  constexpr size_t kLongestName = 128;
  if (schedule.name.size() > kLongestName)
    throw Error(ErrorCode::kInvalidName, fmt::format("a schedule's name has at most {} bytes", kLongestName));
  if (old || schedule.id.empty()) schedule.id = old ? old->id : NewUuid();
  schedule.created_micros = old ? old->created_micros : now_micros;
  schedule.changed_micros = now_micros;
  CheckTimetable(schedule);
  return fmt::format(R"({{"format":{},{})", lake::kFormatVersion, EncodeSchedule(schedule).substr(1));
}

void DropSchedule(const lake::Lake& lake, std::string_view name) {
  if (!FilesOfSchedules(lake).Drop(name)) ThrowNoSchedule(lake, name);
}

}  // namespace mlv::schedule
