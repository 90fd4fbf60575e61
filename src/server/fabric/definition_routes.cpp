// Fabric's routes about execution definitions.

#include "base/uuid.h"
#include "server/fabric/definitions.h"
#include "server/fabric/wire.h"

namespace mlv::server::fabric {
namespace {

// Settings merge key by key; every other field is replaced whole. A null removes either.
void MergeFields(const Fields& body, Json& definition) {
  for (const char* key :
       {"displayName", "description", "currentLakehouseExecutionContext", "extendedLineageExecutionContext"}) {
    if (!body.json().contains(key)) continue;
    definition[key] = body.json().at(key);
    if (!body.Has(key)) definition.erase(key);
  }
  if (body.Has("settings")) definition["settings"].merge_patch(body.Object("settings").json());
}

Response MergeAndStore(const Call& call, Json definition) {
  MergeFields(ParseBody(call.request), definition);
  StoreDefinition(call.api.lake(), definition);
  call.api.NoteChange();
  return Reply(definition);
}

Response PostDefinition(const Call& call) {
  const auto lock = LockDefinitions(call.api.lake());
  const std::string id = NewUuid();
  return Created(MergeAndStore(call, {{"id", id}}),
                 LakehouseUrl(call, "lakehouses") + "/mlvexecutiondefinitions/" + id);
}

Response PatchDefinition(const Call& call) {
  const auto lock = LockDefinitions(call.api.lake());
  return MergeAndStore(call, GetDefinition(call.api.lake(), call.parts.at("id")));
}

Response ShowDefinitions(const Call& call) { return PageOfAll(call, ListDefinitions(call.api.lake())); }

Response ShowDefinition(const Call& call) { return Reply(GetDefinition(call.api.lake(), call.parts.at("id"))); }

Response RemoveDefinition(const Call& call) {
  const auto lock = LockDefinitions(call.api.lake());
  DeleteDefinition(call.api.lake(), call.parts.at("id"));
  call.api.NoteChange();
  return {};
}

}  // namespace

std::vector<Route> DefinitionRoutes() {
  const std::string all = "/mlvexecutiondefinitions";
  return {{"POST", all, Right::kWrite, PostDefinition},
          {"GET", all, Right::kRead, ShowDefinitions},
          {"GET", all + "/{id}", Right::kRead, ShowDefinition},
          {"PATCH", all + "/{id}", Right::kWrite, PatchDefinition},
          {"DELETE", all + "/{id}", Right::kWrite, RemoveDefinition}};
}

}  // namespace mlv::server::fabric
