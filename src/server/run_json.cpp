#include "server/run_json.h"

#include <algorithm>

#include "base/clock.h"
#include "base/value_text.h"
#include "runs/result_json.h"

namespace mlv::server {
namespace {

struct Step {
  lake::ViewResult result;
  std::string_view status;
};

std::vector<Step> StepsOf(const RunState& state) {
  std::vector<Step> steps;
  steps.reserve(state.run.views.size());
  for (const lake::ViewResult& view : state.run.views) steps.push_back({view, lake::StatusName(view.status)});
  for (const auto& [name, started] : state.running) {
    const int64_t millis = std::max<int64_t>(0, (NowMicros() - started) / 1000);
    steps.push_back({{.name = name, .started_micros = started, .duration_ms = millis}, "Running"});
  }
  for (const lake::ObjectName& name : state.waiting) steps.push_back({{.name = name}, "Waiting"});
  return steps;
}

Json HeadJson(const RunListing& run) {
  Json json;
  json["run_id"] = run.run_id;
  json["status"] = run.phase == Phase::kQueued ? "Queued" : "Running";
  if (run.phase == Phase::kEnded) json["status"] = lake::StatusName(run.status);
  json["trigger"] = TriggerName(run.origin.trigger);
  json["schedule"] = JsonOrNull(run.origin.schedule);
  json["atomic"] = run.origin.is_atomic;
  json["git_commit"] = JsonOrNull(run.origin.git_commit);
  json["started"] = FormatInstant(run.started_micros);
  json["duration_ms"] = run.duration_ms;
  return json;
}

void WriteEdges(const lake::Graph& graph, const lake::ObjectName& step, const std::set<lake::ObjectName>& steps,
                Json& json) {
  json["sources"] = Json::array();
  json["after"] = Json::array();
  const auto node = graph.nodes().find(step);
  if (node == graph.nodes().end()) return;
  if (node->second.kind == lake::ObjectKind::kTask) json["kind"] = "task";
  json["sources"] = runs::NamesJson(node->second.sources);
  for (const lake::ObjectName& input : graph.Inputs(step)) {
    if (steps.contains(input)) json["after"].push_back(input.ToString());
  }
}

}  // namespace

Json StepJson(const lake::ViewResult& step) {
  Json json = runs::RefreshJson(step);
  json["refused_edit"] = step.is_refused_edit;
  json["kind"] = step.is_task ? "task" : "view";
  json["started"] = step.started_micros > 0 ? Json(FormatInstant(step.started_micros)) : Json();
  return json;
}

Json ListingJson(const RunListing& run) {
  Json json = HeadJson(run);
  json["views_refreshed"] = run.views_refreshed;
  json["views_unchanged"] = run.views_unchanged;
  json["views_failed"] = run.views_failed;
  json["views_skipped"] = run.views_skipped;
  json["views_pending"] = run.views_pending;
  json["rows_processed"] = run.rows_processed;
  json["rows_dropped"] = run.rows_dropped;
  json["total_warnings"] = run.warnings;
  return json;
}

Json ProgressJson(const RunState& state) {
  Json json = HeadJson(ListingOf(state));
  Json& steps = json["steps"] = Json::object();
  for (const Step& step : StepsOf(state)) steps[step.result.name.ToString()] = step.status;
  return json;
}

Json RunJson(const RunState& state, const lake::Graph& graph) {
  const std::vector<Step> steps = StepsOf(state);
  std::set<lake::ObjectName> names;
  for (const Step& step : steps) names.insert(step.result.name);
  Json json = HeadJson(ListingOf(state));
  json["warnings"] = state.run.warnings;
  Json& views = json["views"] = Json::array();
  for (const Step& step : steps) {
    Json& view = views.emplace_back(StepJson(step.result));
    view["status"] = step.status;
    WriteEdges(graph, step.result.name, names, view);
  }
  return json;
}

Response AcceptedRun(const std::string& run_id) {
  Response response = Reply({{"run_id", run_id}}, 202);
  response.headers["Location"] = "/api/v1/runs/" + run_id;
  return response;
}

}  // namespace mlv::server
