#include "refresh/run.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/uuid.h"
#include "lake/graph.h"
#include "lake/live_run.h"
#include "lake/namespace.h"
#include "refresh/atomic_run.h"
#include "refresh/listing.h"
#include "refresh/refresh_view.h"
#include "refresh/upstream_runs.h"

namespace mlv::refresh {
namespace {

// A view that was just refreshed is taken to be up to date, which it is only as far as those upstream are.
void WarnOfUpstream(lake::Catalog& catalog, const std::vector<lake::ViewResult>& results, lake::LiveRun& run) try {
  const lake::Status status = lake::StatusOfRun(results);
  if (status == lake::Status::kCancelled) return;
  std::set<lake::ObjectName> refreshed;
  for (const lake::ViewResult& view : results) refreshed.insert(view.name);
  for (const lake::SourceAge& age : FindOverdue(catalog, refreshed, NowMicros()))
    run.Warn(fmt::format("{} is overdue: {}", age.name.ToString(), lake::DescribeOverdue(age, NowMicros())));
  if (status != lake::Status::kCompleted) return;
  if (const std::vector<lake::ObjectName> stale = FindStaleAbove(catalog, refreshed); !stale.empty())
    run.Warn(fmt::format("stale upstream, and not part of this refresh: {}", lake::JoinNames(stale)));
} catch (const Error& error) {
  run.Warn(fmt::format("what is upstream could not be checked: {}", error.what()));
}

std::set<lake::ObjectName> ChooseSteps(lake::Catalog& catalog, const lake::Graph& graph, const RunOptions& options) {
  if (!options.with_upstream_lakes)
    return (options.run_task ? lake::SelectSteps : lake::SelectViews)(catalog.lake(), graph, options.selectors);
  if (options.origin.is_atomic)
    throw Error(ErrorCode::kUnsupported, "a run cannot be atomic across lakes, since each publishes on its own");
  std::set<lake::ObjectName> steps = SelectWithUpstreamLakes(catalog, graph, options.selectors);
  if (!options.run_task)
    std::erase_if(steps, [&](const lake::ObjectName& step) { return graph.Get(step).kind == lake::ObjectKind::kTask; });
  return steps;
}

}  // namespace

lake::RunResult Run(lake::Lake& lake, const RunOptions& options) {
  lake.RequireExists();
  lake::FinishIntents(lake);
  lake::Catalog catalog(lake);
  const lake::Graph graph(catalog);  // Pins every table.
  const std::vector<lake::ObjectName> order = graph.InDependencyOrder(ChooseSteps(catalog, graph, options));
  const Turns turns = options.origin.is_atomic ? SplitIntoTurns(graph, order) : Turns();
  if (options.progress.run_started) options.progress.run_started(order);
  // Whoever chose the run's id will look for it in the ledger.
  if (order.empty() && options.origin.run_id.empty())
    return {.run_id = NewUuid(), .trigger = options.origin.trigger, .started_micros = NowMicros()};

  std::vector<lake::ObjectName> own_steps = order;
  std::erase_if(own_steps, [](const lake::ObjectName& step) { return step.is_attached(); });
  lake::LiveRun run(lake, options.origin, std::move(own_steps));
  UpstreamRuns upstream(catalog, order, {.trigger = options.origin.trigger, .run_id = run.id()});
  const auto is_task = [&](const lake::ObjectName& name) { return graph.Get(name).kind == lake::ObjectKind::kTask; };
  const TaskRunner run_task = [&](const lake::Task& task, const std::string& run_id) {
    // A view's commit names its run. Nothing else would show that a run which died had started a task.
    run.Publish();
    options.run_task(task, run_id);
  };
  const StepWork take_step = [&](const lake::ObjectName& name) {
    if (name.is_attached()) return upstream.Refresh(name, options.mode);
    return is_task(name) ? RunTaskStep(catalog, run.id(), name, options.mode, run_task)
                         : RefreshView(catalog, run, name, options.mode);
  };
  const Progress progress = AlsoTelling(run, options.progress);
  std::vector<lake::ViewResult> results =
      options.origin.is_atomic ? RunAtomically(catalog, graph, run, turns, options.mode, progress, take_step)
                               : RunSteps(graph, order, progress, take_step);
  for (lake::ViewResult& result : results) result.is_task = is_task(result.name);
  WarnOfUpstream(catalog, results, run);
  return upstream.FinishWith(run, std::move(results));
}

lake::RunResult RunOne(lake::Lake& lake, const lake::ObjectName& view, Mode mode) {
  lake::FinishIntents(lake);
  lake::Catalog catalog(lake);
  catalog.GetView(view);
  lake::LiveRun run(lake, {}, {view});
  run.NoteStart(view);
  std::vector<lake::ViewResult> results{RefreshView(catalog, run, view, mode)};
  WarnOfUpstream(catalog, results, run);
  return FinishRun(catalog, run, std::move(results));
}

}  // namespace mlv::refresh
