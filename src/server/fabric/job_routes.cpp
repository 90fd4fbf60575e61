// Fabric's routes about job instances, which are our runs.

#include <algorithm>

#include "base/error_code.h"
#include "server/fabric/definitions.h"
#include "server/fabric/wire.h"
#include "server/run_states.h"

namespace mlv::server::fabric {
namespace {

std::string_view InstanceStatus(const RunListing& run) {
  if (run.phase != Phase::kEnded) return run.phase == Phase::kQueued ? "NotStarted" : "InProgress";
  return lake::StatusName(run.status == lake::Status::kSkipped ? lake::Status::kCancelled : run.status);
}

bool HasFailed(const RunListing& run) { return run.phase == Phase::kEnded && run.status == lake::Status::kFailed; }

int64_t EndOf(const RunListing& run) { return run.started_micros + (run.duration_ms * 1000); }

Json ErrorDetail(ErrorCode code, const std::string& message) {
  return {{"errorCode", ErrorCodeName(code)}, {"message", message}};
}

// Describes the first failed view, and lists all failed views under "moreDetails".
Json FailureReason(const std::vector<lake::ViewResult>& views) {
  Json details = Json::array();
  for (const lake::ViewResult& view : views) {
    if (view.status != lake::Status::kFailed || !view.error) continue;
    details.push_back(ErrorDetail(view.error->code(), view.name.ToString() + ": " + view.error->message()));
  }
  if (details.empty()) return ErrorDetail(ErrorCode::kRunInterrupted, "the run ended before its work was done");
  Json reason = details.front();
  reason["moreDetails"] = std::move(details);
  return reason;
}

Json InstanceJson(const Call& call, const RunListing& run, const std::vector<lake::ViewResult>& views) {
  Json json;
  json["id"] = run.run_id;
  json["itemId"] = call.parts.at("lakehouseId");
  json["jobType"] = kJobType;
  json["invokeType"] = run.origin.trigger == lake::RunTrigger::kSchedule || run.origin.trigger == lake::RunTrigger::kLag
                           ? "Scheduled"
                           : "Manual";
  json["status"] = InstanceStatus(run);
  json["rootActivityId"] = run.run_id;
  json["startTimeUtc"] = run.phase == Phase::kQueued ? Json() : Json(FabricTime(run.started_micros));
  json["endTimeUtc"] = run.phase == Phase::kEnded ? Json(FabricTime(EndOf(run))) : Json();
  json["failureReason"] = HasFailed(run) ? FailureReason(views) : Json();
  return json;
}

// Returns the failed views by run id, from a single query of the ledger.
std::map<std::string, std::vector<lake::ViewResult>> ViewsOfFailedRuns(Api& api, const std::vector<RunListing>& runs) {
  std::vector<std::string> failed;
  for (const RunListing& run : runs) {
    if (HasFailed(run)) failed.push_back(run.run_id);
  }
  std::map<std::string, std::vector<lake::ViewResult>> views;
  if (failed.empty()) return views;
  const Permit permit(api.readers());
  for (runs::ViewEntry& entry : runs::ReadFailuresOf(api.lake(), std::move(failed)))
    views[entry.run_id].push_back(std::move(entry.view));
  return views;
}

Response AcceptedJob(const Call& call, const std::string& run_id) {
  // Fabric sends a Retry-After of a minute, which would make scripts wait needlessly here.
  return {.status = 202,
          .headers = {{"Location", LakehouseUrl(call, "items") + "/jobs/instances/" + run_id}, {"Retry-After", "1"}}};
}

Response RunJob(const Call& call) {
  const std::string id = DefinitionIdIn(ParseBody(call.request));
  return AcceptedJob(call, call.api.service().Submit(RequestOfDefinition(call.api.lake(), id)));
}

Response RunItemJob(const Call& call) {
  CheckJobType(call.request.Parameter("jobType").value_or(""));
  return RunJob(call);
}

Response ListJobs(const Call& call) {
  const RunPage page = ReadRunPage(call.api, kPageSize, NumberParameter(call.request, "continuationToken"));
  auto views = ViewsOfFailedRuns(call.api, page.runs);
  Json instances = Json::array();
  for (const RunListing& run : page.runs) instances.push_back(InstanceJson(call, run, views[run.run_id]));
  return PageReply(call, std::move(instances), page.next_micros);
}

Response GetJob(const Call& call) {
  const RunState state = FindRun(call.api, call.parts.at("id"));
  return Reply(InstanceJson(call, ListingOf(state), state.run.views));
}

Response CancelJob(const Call& call) { return AcceptedJob(call, CancelPendingRun(call.api, call.parts.at("id"))); }

}  // namespace

std::vector<Route> JobRoutes() {
  return {{"POST", "/jobs/instances", Right::kWrite, RunItemJob},
          {"GET", "/jobs/instances", Right::kRead, ListJobs},
          {"GET", "/jobs/instances/{id}", Right::kRead, GetJob},
          {"POST", "/jobs/instances/{id}/cancel", Right::kWrite, CancelJob},
          {"POST", "/jobs/{jobType}/instances", Right::kWrite, RunJob},
          {"GET", "/jobs/{jobType}/instances", Right::kRead, ListJobs}};
}

}  // namespace mlv::server::fabric
