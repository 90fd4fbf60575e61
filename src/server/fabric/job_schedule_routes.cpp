// Fabric's routes about schedules, which act on the lake's ordinary schedules.

#include "base/clock.h"
#include "base/text.h"
#include "base/uuid.h"
#include "server/fabric/configuration.h"
#include "server/fabric/definitions.h"
#include "server/fabric/wire.h"

namespace mlv::server::fabric {
namespace {

// Returns nothing for a schedule that Fabric's JSON would misrepresent, such as one with selectors of its own.
std::optional<Json> JobScheduleJson(const schedule::Schedule& schedule) {
  const bool has_definition = schedule.labels.contains(kDefinitionLabel);
  std::optional<Json> configuration = ConfigurationJson(schedule);
  if (!configuration || (!has_definition && (schedule.is_full || !schedule.selectors.empty()))) return std::nullopt;
  Json json;
  json["id"] = schedule.id;
  json["enabled"] = schedule.is_enabled;
  json["createdDateTime"] = FabricTime(schedule.created_micros);
  json["configuration"] = std::move(*configuration);
  if (has_definition) json["executionData"]["mlvExecutionDefinitionId"] = schedule.labels.at(kDefinitionLabel);
  // Fabric requires an owner, but our tokens belong to no particular user.
  json["owner"]["id"] = "00000000-0000-0000-0000-000000000000";
  json["owner"]["type"] = "ServicePrincipal";
  return json;
}

schedule::Schedule ScheduleInPath(const Call& call) {
  const std::string& id = call.parts.at("id");
  for (schedule::Schedule& schedule : schedule::ListSchedules(call.api.lake())) {
    if (EqualsIgnoreCase(schedule.id, id) && JobScheduleJson(schedule)) return std::move(schedule);
  }
  ThrowNoItem("schedule", id);
}

Response StoreJobSchedule(const Call& call, schedule::Schedule schedule, schedule::IfExists if_exists) {
  const Fields fields = ParseBody(call.request);
  schedule.is_enabled = fields.Flag("enabled");
  ReadConfiguration(fields.Object("configuration"), schedule);
  FollowDefinition(call.api.lake(), DefinitionIdIn(fields), schedule);
  schedule = schedule::StoreSchedule(call.api.lake(), std::move(schedule), if_exists, NowMicros());
  call.api.NoteChange();
  return Reply(JobScheduleJson(schedule).value());
}

Response PostJobSchedule(const Call& call) {
  const auto lock = LockDefinitions(call.api.lake());
  const std::string id = NewUuid();
  return Created(
      StoreJobSchedule(call, {.name = "fabric_" + id.substr(0, id.find('-')), .id = id}, schedule::IfExists::kFail),
      fmt::format("{}/jobs/{}/schedules/{}", LakehouseUrl(call, "items"), kJobType, id));
}

Response PatchJobSchedule(const Call& call) {
  const auto lock = LockDefinitions(call.api.lake());
  return StoreJobSchedule(call, ScheduleInPath(call), schedule::IfExists::kReplace);
}

Response ListJobSchedules(const Call& call) {
  std::vector<Json> schedules;
  for (const schedule::Schedule& schedule : schedule::ListSchedules(call.api.lake())) {
    if (std::optional<Json> json = JobScheduleJson(schedule)) schedules.push_back(std::move(*json));
  }
  return PageOfAll(call, schedules);
}

Response GetJobSchedule(const Call& call) { return Reply(JobScheduleJson(ScheduleInPath(call)).value()); }

Response DeleteJobSchedule(const Call& call) {
  const auto lock = LockDefinitions(call.api.lake());
  schedule::DropSchedule(call.api.lake(), ScheduleInPath(call).name);
  call.api.NoteChange();
  return {};
}

}  // namespace

std::vector<Route> JobScheduleRoutes() {
  const std::string all = "/jobs/{jobType}/schedules";
  return {{"POST", all, Right::kWrite, PostJobSchedule},
          {"GET", all, Right::kRead, ListJobSchedules},
          {"GET", all + "/{id}", Right::kRead, GetJobSchedule},
          {"PATCH", all + "/{id}", Right::kWrite, PatchJobSchedule},
          {"DELETE", all + "/{id}", Right::kWrite, DeleteJobSchedule}};
}

}  // namespace mlv::server::fabric
