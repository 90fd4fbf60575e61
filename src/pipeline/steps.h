#pragma once

#include <functional>
#include <vector>

#include "lake/graph.h"
#include "runs/live_run.h"

// Taking the views and tasks of a run in dependency order.
namespace mlv::pipeline {

/// Any of these may be empty. They are called on several threads, but never two at once, and must not throw.
struct Progress {
  /// The views of the run, in dependency order.
  std::function<void(const std::vector<lake::ObjectName>&)> run_started;
  std::function<void(const lake::ObjectName&)> view_started;
  /// This is called for every view of the run, skipped ones too.
  std::function<void(const lake::ViewResult&)> view_finished;
};

/// Tells the run of its own lake's steps. Both must outlive the result.
Progress AlsoTelling(runs::LiveRun& run, const Progress& progress);

/// It must not throw.
using StepWork = std::function<lake::ViewResult(const lake::ObjectName&)>;

/// Does the work for each step once those that it reads have ended, and for independent ones at the same time. What is
/// downstream of a failure is skipped. The results are in the order of the steps.
std::vector<lake::ViewResult> RunSteps(const lake::Graph& graph, const std::vector<lake::ObjectName>& order,
                                       const Progress& progress, const StepWork& work);

}  // namespace mlv::pipeline
