#include "server/fabric/routes.h"

#include "base/error_code.h"
#include "base/text.h"
#include "base/uuid.h"
#include "server/fabric/wire.h"

namespace mlv::server::fabric {
namespace {

/// The id under which the lake is listed. It can be a constant, since any id in a path means this lake.
constexpr const char* kLakehouseId = "00000000-0000-4000-8000-000000000001";

Json LakehouseJson(const Call& call, const std::string& id) {
  Json json;
  json["id"] = id;
  json["type"] = "Lakehouse";
  json["displayName"] = call.api.lake().name();
  json["description"] = "";
  json["workspaceId"] = call.parts.at("workspaceId");
  json["properties"]["defaultSchema"] = lake::kDefaultSchema;
  json["properties"]["oneLakeTablesPath"] = call.api.lake().location() + "/Tables";
  json["properties"]["oneLakeFilesPath"] = call.api.lake().location() + "/Files";
  return json;
}

Response ListLakehouses(const Call& call) {
  return PageOfAll(call, std::vector<Json>(1, LakehouseJson(call, kLakehouseId)));
}

Response GetLakehouse(const Call& call) { return Reply(LakehouseJson(call, call.parts.at("lakehouseId"))); }

std::string FabricCode(const Refusal& refusal) {
  // A code without underscores is already one of Fabric's.
  if (refusal.code.find('_') == std::string::npos) return refusal.code;
  if (refusal.code == "MLV_RUN_ENDED") return "JobAlreadyCompleted";
  if (refusal.code == ErrorCodeName(ErrorCode::kSelectedNotFound)) return refusal.code;
  static const std::map<int, std::string> kCodes{{401, "Unauthorized"},           {403, "InsufficientPrivileges"},
                                                 {404, "ItemNotFound"},           {409, "ConflictingRequest"},
                                                 {429, "TooManyRequestsForJobs"}, {500, "InternalError"}};
  return kCodes.contains(refusal.status) ? kCodes.at(refusal.status) : "InvalidRequest";
}

}  // namespace

std::vector<Route> Routes() {
  const std::string lakehouses = "/v1/workspaces/{workspaceId}/{collection}";
  const std::string lakehouse = lakehouses + "/{lakehouseId}";
  std::vector<Route> routes{{"GET", lakehouses, Right::kRead, ListLakehouses},
                            {"GET", lakehouse, Right::kRead, GetLakehouse}};
  for (const auto& group : {JobRoutes(), JobScheduleRoutes(), DefinitionRoutes()}) {
    for (const Route& route : group) routes.emplace_back(route).pattern.insert(0, lakehouse);
  }
  return routes;
}

void CheckPath(const Call& call) {
  const std::string collection = ToLower(call.parts.at("collection"));
  if (collection != "lakehouses" && collection != "items") ThrowNoItem("kind of item", collection);
  if (call.parts.contains("jobType")) CheckJobType(call.parts.at("jobType"));
}

Response FabricRefusal(const Refusal& refusal) {
  Json json;
  json["errorCode"] = FabricCode(refusal);
  json["message"] = refusal.hint.empty() ? refusal.message : refusal.message + ". " + refusal.hint;
  json["requestId"] = NewUuid();
  json["isRetriable"] = refusal.status == 429;
  return Reply(json, refusal.status);
}

}  // namespace mlv::server::fabric
