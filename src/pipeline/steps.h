#pragma once

#include <functional>
#include <vector>

#include "lake/graph.h"
#include "runs/live_run.h"

// Runs the views and tasks of a run in dependency order.
namespace mlv::pipeline {

/// Callbacks for a run's progress. Any may be empty. They are called on several threads, but never two at once, and
/// must not throw.
struct Progress {
  /// Called first, with the steps of the run in dependency order.
  std::function<void(const std::vector<lake::ObjectName>&)> run_started;
  std::function<void(const lake::ObjectName&)> view_started;
  /// This is called for every view of the run, skipped ones too.
  std::function<void(const lake::ViewResult&)> view_finished;
};

/// Returns callbacks that tell `run` of the steps in its own lake, and then call `progress`. Both must outlive the
/// result.
Progress AlsoReportingTo(runs::LiveRun& run, const Progress& progress);

/// Does the work of one step. It must not throw.
using StepWork = std::function<lake::ViewResult(const lake::ObjectName&)>;

/// Does the work for each step once those that it reads have ended, and for independent ones at the same time. Steps
/// downstream of a failure are skipped. The results are in the order of the steps.
std::vector<lake::ViewResult> RunSteps(const lake::Graph& graph, const std::vector<lake::ObjectName>& order,
                                       const Progress& progress, const StepWork& work);

}  // namespace mlv::pipeline
