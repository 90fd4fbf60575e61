#include "pipeline/run.h"

#include <future>

#include "base/error_code.h"
#include "base/uuid.h"
#include "lake/graph.h"
#include "lake/lake.h"
#include "pipeline/atomic_run.h"
#include "pipeline/finish.h"
#include "pipeline/upstream_runs.h"
#include "refresh/refresh.h"
#include "runs/live_run.h"
#include "write/locks.h"

namespace mlv::pipeline {
namespace {

std::set<lake::ObjectName> ChooseSteps(lake::Catalog& catalog, const lake::Graph& graph, const RunRequest& request,
                                       const RunOptions& options) {
  if (!request.with_upstream_lakes)
    return (options.run_task ? lake::SelectSteps : lake::SelectViews)(catalog.lake(), graph, request.selectors);
  if (request.origin.is_atomic)
    throw Error(ErrorCode::kUnsupported, "a run cannot be atomic across lakes, since each publishes on its own");
  std::set<lake::ObjectName> steps = SelectWithUpstreamLakes(catalog, graph, request.selectors);
  if (!options.run_task)
    std::erase_if(steps, [&](const lake::ObjectName& step) { return graph.Get(step).kind == lake::ObjectKind::kTask; });
  return steps;
}

/// Registers a run while its catalog is being read. In a cloud both take as many requests, so there the registration
/// starts at once, and is withdrawn if the run turns out to have nothing to do.
class PendingRegistration {
 public:
  PendingRegistration(const runs::RunContext& context, lake::Lake& lake, const lake::RunOrigin& origin)
      : lake_(lake), result_(std::async(lake.root().IsLocal() ? std::launch::deferred : std::launch::async, [&] {
          return runs::Registration(context, lake, origin);
        })) {}
  PendingRegistration(const PendingRegistration&) = delete;
  PendingRegistration& operator=(const PendingRegistration&) = delete;

  ~PendingRegistration() {
    try {
      if (result_.valid() && !lake_.root().IsLocal()) Take().Withdraw(lake_);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a marker that stays is entered as a dead run's
    }
  }

  runs::Registration Take() { return result_.get(); }

 private:
  lake::Lake& lake_;
  std::future<runs::Registration> result_;
};

}  // namespace

lake::RunResult Run(lake::Lake& lake, const RunRequest& request, const RunOptions& options) {
  lake.RequireExists();
  write::FinishIntents(lake);
  runs::RunContext context(lake, options.run_id.value_or(NewUuid()));
  lake::Catalog& catalog = context.pins();
  lake::RunOrigin origin = request.origin;
  origin.is_full = request.mode == refresh::Mode::kFull;
  PendingRegistration registration(context, lake, origin);
  const lake::Graph graph(catalog);  // Pins every table.
  const std::vector<lake::ObjectName> order = graph.InDependencyOrder(ChooseSteps(catalog, graph, request, options));
  const Phases phases = request.origin.is_atomic ? SplitIntoPhases(graph, order) : Phases();
  if (options.progress.run_started) options.progress.run_started(order);
  if (order.empty() && !options.run_id)
    return {.run_id = context.id(), .origin = request.origin, .started_micros = context.clock_micros()};

  std::vector<lake::ObjectName> own_steps = order;
  std::erase_if(own_steps, [](const lake::ObjectName& step) { return step.is_attached(); });
  runs::LiveRun run(context, lake, registration.Take(), std::move(own_steps));
  UpstreamRuns upstream(context, order, {.trigger = request.origin.trigger});
  const auto is_task = [&](const lake::ObjectName& name) { return graph.Get(name).kind == lake::ObjectKind::kTask; };
  const TaskRunner run_task = [&](const lake::Task& task, const std::string& run_id) {
    // A view's commit names its run. Nothing else would show that a run which died had started a task.
    run.Publish();
    options.run_task(task, run_id);
  };
  const StepWork take_step = [&](const lake::ObjectName& name) {
    if (name.is_attached()) return upstream.Refresh(name, request.mode);
    return is_task(name) ? RunTaskStep(catalog, context.id(), name, request.mode, run_task)
                         : refresh::RefreshView(catalog, context, name, request.mode);
  };
  const Progress progress = AlsoReportingTo(run, options.progress);
  std::vector<lake::ViewResult> results =
      request.origin.is_atomic ? RunAtomically(catalog, graph, run, phases, request.mode, progress, take_step)
                               : RunSteps(graph, order, progress, take_step);
  for (lake::ViewResult& result : results) result.is_task = is_task(result.name);
  WarnOfUpstream(catalog, results, run);
  return upstream.FinishWith(run, std::move(results));
}

}  // namespace mlv::pipeline
