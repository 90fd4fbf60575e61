#include "project/automation.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/clock.h"
#include "base/text.h"
#include "lake/lake.h"
#include "schedule/documents.h"
#include "schedule/timetable.h"

namespace mlv::project {
namespace {

/// The declared schedule, with the fields that mlv.toml cannot set (such as its start time) kept from the stored one.
schedule::Schedule WantedSchedule(const Project& project, const schedule::Schedule& declared,
                                  const std::optional<schedule::Schedule>& stored) {
  schedule::Schedule wanted = stored.value_or(declared);
  wanted.selectors = declared.selectors;
  wanted.trigger = declared.trigger;
  wanted.time_zone = declared.time_zone;
  wanted.is_full = declared.is_full;
  wanted.is_atomic = declared.is_atomic;
  wanted.is_enabled = declared.is_enabled;
  wanted.labels[lake::kProjectProperty] = project.config.name;
  return wanted;
}

std::optional<schedule::Schedule> FindStoredSchedule(const lake::Lake& lake, const std::string& name) {
  if (!schedule::FilesOfSchedules(lake).Definition(name).Exists()) return std::nullopt;
  return schedule::GetSchedule(lake, name);
}

std::string DescribeSchedule(const schedule::Schedule& schedule) {
  return fmt::format("{} ({}) for {}{}{}{}", schedule::TriggerSql(schedule.trigger), schedule.time_zone,
                     schedule.selectors.empty() ? "everything" : fmt::to_string(fmt::join(schedule.selectors, ", ")),
                     schedule.is_full ? ", in full" : "", schedule.is_atomic ? ", all or none" : "",
                     schedule.is_enabled ? "" : ", paused");
}

void CompareTasks(const Project& project, Plan& plan) {
  const lake::Lake& lake = plan.draft->lake();
  for (const lake::Task& task : plan.draft->tasks()) {
    const std::optional<lake::Task> stored = ReadTask(lake, task.name);
    if (!stored) plan.changes.push_back({Action::kAdd, task.name, lake::ObjectKind::kTask});
    if (stored && EncodeTask(*stored) != EncodeTask(task))
      plan.changes.push_back({Action::kAlter, task.name, lake::ObjectKind::kTask, {"its definition changed"}});
  }
  for (const lake::Task& task : ListTasks(lake)) {
    if (project.Owns(task.properties) && !project.declarations.contains(task.name) && project.errors.empty())
      plan.changes.push_back(
          {Action::kRemove, task.name, lake::ObjectKind::kTask, {"the project no longer declares it"}});
  }
}

void CompareSchedules(const Project& project, Plan& plan) {
  const lake::Lake& lake = plan.draft->lake();
  const std::vector<schedule::Schedule>& declared = project.config.schedules;
  for (const schedule::Schedule& schedule : declared) {
    const std::optional<schedule::Schedule> stored = FindStoredSchedule(lake, schedule.name);
    const schedule::Schedule wanted = WantedSchedule(project, schedule, stored);
    if (stored && EncodeSchedule(*stored) == EncodeSchedule(wanted)) continue;
    plan.changes.push_back({.action = stored ? Action::kAlter : Action::kAdd,
                            .name = lake::ObjectName{.name = schedule.name},
                            .reasons = {DescribeSchedule(wanted)}});
    if (stored) plan.changes.back().reasons.push_back("it was " + DescribeSchedule(*stored));
  }
  for (const schedule::Schedule& stored : schedule::ListSchedules(lake)) {
    if (project.Owns(stored.labels) && std::ranges::count(declared, stored.name, &schedule::Schedule::name) == 0)
      plan.changes.push_back({Action::kRemove, {.name = stored.name}, {}, {"the project no longer declares it"}});
  }
}

void CheckSelectors(const Project& project, Plan& plan) {
  // A view with an error is missing from the graph, so a selector that names it would be reported too.
  if (!plan.errors.empty() || !plan.graph) return;
  for (const schedule::Schedule& schedule : project.config.schedules) {
    try {
      SelectSteps(plan.draft->lake(), *plan.graph, schedule.selectors);
    } catch (const Error& error) {
      plan.errors.emplace_back(error.code(),
                               fmt::format("{}, schedule {}: {}", kConfigFile, Quote(schedule.name), error.message()));
    }
  }
}

void StageTask(const Plan& plan, const Change& change, write::Publication& publication) {
  const std::vector<lake::Task>& tasks = plan.draft->tasks();
  const auto task = std::ranges::find(tasks, change.name, &lake::Task::name);
  const lake::Lake& lake = publication.lake();
  publication.SetFile(FileOfTask(lake, change.name),
                      task == tasks.end() ? std::nullopt : std::optional(EncodeTask(*task)));
  publication.Then([reading = TaskInputsFile(lake, change.name)] {
    reading.Delete();
    return std::vector<std::string>();
  });
}

void StageSchedule(const Project& project, const std::string& name, write::Publication& publication) {
  const auto declared = std::ranges::find(project.config.schedules, name, &schedule::Schedule::name);
  std::optional<std::string> content;
  if (declared != project.config.schedules.end()) {
    const std::optional<schedule::Schedule> stored = FindStoredSchedule(publication.lake(), name);
    schedule::Schedule wanted = WantedSchedule(project, *declared, stored);
    content = StoredFormOf(wanted, stored, NowMicros());
  }
  publication.SetFile(schedule::FilesOfSchedules(publication.lake()).Definition(name), content);
}

}  // namespace

void CompareAutomation(const Project& project, Plan& plan) {
  CheckSelectors(project, plan);
  if (plan.draft->lake().base()) return;
  CompareTasks(project, plan);
  CompareSchedules(project, plan);
}

void StageAutomation(const Project& project, const Plan& plan, const Change& change, write::Publication& publication) {
  change.kind ? StageTask(plan, change, publication) : StageSchedule(project, change.name.name, publication);
}

}  // namespace mlv::project
