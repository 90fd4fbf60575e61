// The routes about runs.

#include "base/error_code.h"
#include "base/text.h"
#include "server/api.h"
#include "server/fields.h"
#include "server/run_json.h"

namespace mlv::server {
namespace {

Response ListRuns(const Call& call) {
  const std::optional<std::string> wanted = call.request.Parameter("status");
  const std::optional<lake::Status> status = wanted ? lake::FindStatus(*wanted) : std::nullopt;
  if (wanted && !status) ThrowInvalid("the parameter `status` must be Completed, Failed or Cancelled");
  const RunPage page =
      ReadRunPage(call.api, LimitOf(call.request, 50, 1000), NumberParameter(call.request, "before"), status);
  Json json;
  Json& runs = json["runs"] = Json::array();
  for (const RunListing& run : page.runs) runs.push_back(ListingJson(run));
  json["next"] = page.next_micros ? Json(std::to_string(*page.next_micros)) : Json();
  return Reply(json);
}

Response StartRun(const Call& call) {
  const Fields fields = ParseBody(call.request);
  fields.RefuseOthers({"selectors", "mode", "atomic"});
  pipeline::RunRequest request{
      .selectors = fields.Texts("selectors"),
      .origin = lake::RunOrigin{.trigger = lake::RunTrigger::kApi, .is_atomic = fields.Flag("atomic", false)}};
  constexpr std::array kModes{refresh::Mode::kAutomatic, refresh::Mode::kFull, refresh::Mode::kIncrementalOnly};
  if (fields.Has("mode")) request.mode = kModes.at(fields.Choice("mode", {"automatic", "full", "incremental"}));
  return AcceptedRun(call.api.service().Submit(request));
}

Response GetRun(const Call& call) {
  const RunState state = FindRun(call.api, call.parts.at("id"));
  return Reply(RunJson(state, *call.api.GetGraph()));
}

Response CancelRun(const Call& call) { return AcceptedRun(CancelPendingRun(call.api, call.parts.at("id"))); }

Response RetryRun(const Call& call) {
  const RunState state = FindRun(call.api, call.parts.at("id"));
  const std::string& id = state.run.run_id;
  if (state.phase != Phase::kEnded)
    throw Refusal(409, "MLV_RUN_NOT_ENDED", fmt::format("the run {} has not ended", Quote(id)));
  try {
    return AcceptedRun(call.api.service().Submit(schedule::RetryOf(call.api.lake(), id)));
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kSelectedNotFound) throw;
    throw Refusal(409, std::string(ErrorCodeName(error.code())), error.message(), error.details().hint);
  }
}

Response GetProgress(const Call& call) {
  Json json;
  Json& runs = json["runs"] = Json::array();
  for (const RunState& state : ReadPendingRuns(call.api)) runs.push_back(ProgressJson(state));
  // The revision is read after the list, so that it covers any run that has just left the list.
  json["revision"] = call.api.Revision();
  return Reply(json);
}

}  // namespace

std::vector<Route> RunRoutes() {
  const std::string runs = "/api/v1/runs";
  return {{"GET", runs, Right::kRead, ListRuns},
          {"POST", runs, Right::kWrite, StartRun},
          {"GET", runs + "/{id}", Right::kRead, GetRun},
          {"POST", runs + "/{id}/cancel", Right::kWrite, CancelRun},
          {"POST", runs + "/{id}/retry", Right::kWrite, RetryRun},
          {"GET", "/api/v1/progress", Right::kRead, GetProgress}};
}

}  // namespace mlv::server
