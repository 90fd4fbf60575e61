#include "server/fabric/definitions.h"

#include "base/clock.h"
#include "base/text.h"
#include "lake/documents.h"
#include "lake/graph.h"
#include "lake/layout.h"
#include "server/fabric/wire.h"

namespace mlv::server::fabric {
namespace {

storage::Place DefinitionFolder(const lake::Lake& lake) {
  return lake::StateFolder(lake.root()).Child("execution_definitions");
}

storage::Place DefinitionFile(const lake::Lake& lake, const std::string& id) {
  if (id.size() != 36 || id.find_first_not_of("0123456789abcdefABCDEF-") != std::string::npos)
    ThrowNoItem("execution definition", id);
  return DefinitionFolder(lake).Child(ToLower(id) + ".json");
}

std::optional<Json> ReadDefinition(const storage::Place& file) {
  const std::optional<std::string> text = file.Read();
  if (!text) return std::nullopt;
  return Decode(*text, file.path(), [&](const Json& json) {
    lake::RefuseNewerFormat(NumberAt(json, "format"), file.path());
    return json.at("definition");
  });
}

pipeline::RunRequest RequestOf(const lake::Lake& lake, const Fields& definition) {
  pipeline::RunRequest request;
  if (definition.Has("settings")) {
    const Fields settings = definition.Object("settings");
    if (settings.Has("refreshMode") && settings.Choice("refreshMode", {"Optimal", "Full"}) == 1)
      request.mode = refresh::Mode::kFull;
  }
  const Fields context = definition.Object("currentLakehouseExecutionContext");
  if (context.Choice("mode", {"All", "Selected"}) == 0) return request;
  for (const std::string& view : context.Texts("selectedMlvs"))
    request.selectors.push_back(lake.ParseName(view).ToSql());
  if (request.selectors.empty()) ThrowInvalid("the mode Selected needs at least one view in `selectedMlvs`");
  return request;
}

std::vector<schedule::Schedule> SchedulesUsing(const lake::Lake& lake, const std::string& id) {
  std::vector<schedule::Schedule> schedules = schedule::ListSchedules(lake);
  std::erase_if(schedules, [&](const schedule::Schedule& schedule) {
    return !schedule.labels.contains(kDefinitionLabel) || schedule.labels.at(kDefinitionLabel) != id;
  });
  return schedules;
}

}  // namespace

std::unique_ptr<storage::Lock> LockDefinitions(const lake::Lake& lake) {
  return lake::StateFolder(lake.root()).Child("execution_definitions.lock").Acquire();
}

std::vector<Json> ListDefinitions(const lake::Lake& lake) {
  std::vector<Json> definitions;
  const storage::Place folder = DefinitionFolder(lake);
  for (const storage::Entry& entry : folder.List()) {
    if (entry.name.starts_with('.') || !entry.name.ends_with(".json")) continue;
    if (std::optional<Json> definition = ReadDefinition(folder.Child(entry.name)))
      definitions.push_back(std::move(*definition));
  }
  return definitions;
}

Json GetDefinition(const lake::Lake& lake, const std::string& id) {
  std::optional<Json> definition = ReadDefinition(DefinitionFile(lake, id));
  if (!definition) ThrowNoItem("execution definition", id);
  return std::move(*definition);
}

void StoreDefinition(lake::Lake& lake, const Json& definition) {
  const Fields fields(definition);
  if (Trim(fields.Text("displayName")).empty()) ThrowInvalid("`displayName` must not be empty");
  fields.Text("description", "");
  lake::SelectViews(lake, lake::Graph::Load(lake), RequestOf(lake, fields).selectors);
  const std::string id = fields.Text("id");
  DefinitionFile(lake, id).Replace(Dump({{"format", lake::kFormatVersion}, {"definition", definition}}));
  for (schedule::Schedule& schedule : SchedulesUsing(lake, id)) {
    FollowDefinition(lake, id, schedule);
    schedule::StoreSchedule(lake, std::move(schedule), schedule::IfExists::kReplace, NowMicros());
  }
}

void DeleteDefinition(const lake::Lake& lake, const std::string& id) {
  GetDefinition(lake, id);
  for (const schedule::Schedule& schedule : SchedulesUsing(lake, ToLower(id)))
    schedule::DropSchedule(lake, schedule.name);
  DefinitionFile(lake, id).Delete();
}

std::string DefinitionIdIn(const Fields& body) {
  return body.Has("executionData") ? ToLower(body.Object("executionData").Text("mlvExecutionDefinitionId", "")) : "";
}

pipeline::RunRequest RequestOfDefinition(const lake::Lake& lake, const std::string& id) {
  pipeline::RunRequest request = id.empty() ? pipeline::RunRequest() : RequestOf(lake, Fields(GetDefinition(lake, id)));
  request.origin.trigger = lake::RunTrigger::kApi;
  return request;
}

void FollowDefinition(const lake::Lake& lake, const std::string& id, schedule::Schedule& schedule) {
  pipeline::RunRequest request = RequestOfDefinition(lake, id);
  schedule.selectors = std::move(request.selectors);
  schedule.is_full = request.mode == refresh::Mode::kFull;
  schedule.labels.erase(kDefinitionLabel);
  if (!id.empty()) schedule.labels[kDefinitionLabel] = id;
}

}  // namespace mlv::server::fabric
