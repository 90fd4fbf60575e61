#include "pipeline/atomic_run.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/append.h"
#include "base/clock.h"
#include "base/error_code.h"
#include "pipeline/together.h"
#include "refresh/refresh.h"

namespace mlv::pipeline {
namespace {

void SkipAll(const std::vector<lake::ObjectName>& steps, const std::string& obstacle, const Progress& progress,
             std::vector<lake::ViewResult>& results) {
  for (const lake::ObjectName& name : steps) {
    lake::ViewResult& result = results.emplace_back(lake::ViewResult{.name = name, .started_micros = NowMicros()});
    result.MarkUnpublished(obstacle);
    result.reason = "it did not start, because " + obstacle;
    result.error = Error(ErrorCode::kNotPublished, result.reason);
    if (progress.view_finished) progress.view_finished(result);
  }
}

}  // namespace

Phases SplitIntoPhases(const lake::Graph& graph, const std::vector<lake::ObjectName>& order) {
  const auto is_task = [&](const lake::ObjectName& name) { return graph.Get(name).kind == lake::ObjectKind::kTask; };
  Phases phases;
  std::ranges::remove_copy_if(order, std::back_inserter(phases.views), is_task);
  const auto has_view = [&](const std::set<lake::ObjectName>& names) {
    return std::ranges::any_of(phases.views, [&](const lake::ObjectName& view) { return names.contains(view); });
  };
  for (const lake::ObjectName& task : order) {
    if (!is_task(task)) continue;
    const bool follows_views = has_view(graph.Upstream(task));
    if (follows_views && has_view(graph.Downstream(task))) {
      throw Error({.code = ErrorCode::kUnsupported,
                   .message = fmt::format("the task {} lies between views, so the run cannot be atomic", task.Quoted()),
                   .hint = "It would have to read rows that are not published. Leave it out, or make two runs."});
    }
    (follows_views ? phases.after : phases.before).push_back(task);
  }
  return phases;
}

std::vector<lake::ViewResult> RunAtomically(lake::Catalog& catalog, const lake::Graph& graph, runs::LiveRun& run,
                                            const Phases& phases, refresh::Mode mode, const Progress& progress,
                                            const StepWork& run_task) {
  const auto stage = [&](write::Publication& publication) {
    lake::Catalog staged(catalog.lake());
    staged.List();  // Pins every table.
    const auto refresh = [&](const lake::ObjectName& name) {
      return refresh::StageRefresh(staged, run.context(), name, mode, publication);
    };
    return Staged{.results = RunSteps(graph, phases.views, progress, refresh), .order = phases.views};
  };
  std::vector<lake::ViewResult> results = RunSteps(graph, phases.before, progress, run_task);
  if (const auto obstacle = FindObstacle(results)) {
    SkipAll(phases.views, *obstacle, progress, results);
  } else {
    Append(results, PublishTogether(catalog.lake(), run, stage));
  }
  for (const lake::ObjectName& view : phases.views) catalog.Forget(view);
  if (const auto obstacle = FindObstacle(results)) {
    SkipAll(phases.after, *obstacle, progress, results);
  } else {
    Append(results, RunSteps(graph, phases.after, progress, run_task));
  }
  return results;
}

}  // namespace mlv::pipeline
