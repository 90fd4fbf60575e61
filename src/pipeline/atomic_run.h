#pragma once

#include <vector>

#include "pipeline/steps.h"
#include "refresh/mode.h"

namespace mlv::pipeline {

/// The steps of an atomic run, in three phases. A task's effects cannot be held back until the views are published.
struct Phases {
  /// Tasks that read none of the run's views.
  std::vector<lake::ObjectName> before;
  std::vector<lake::ObjectName> views;
  /// The other tasks.
  std::vector<lake::ObjectName> after;
};

/// Sorts the steps into phases. Throws kUnsupported for a task that lies between two of the views.
Phases SplitIntoPhases(const lake::Graph& graph, const std::vector<lake::ObjectName>& order);

/// Refreshes the views and publishes them together. Leaves `catalog` at the versions that result.
std::vector<lake::ViewResult> RunAtomically(lake::Catalog& catalog, const lake::Graph& graph, runs::LiveRun& run,
                                            const Phases& phases, refresh::Mode mode, const Progress& progress,
                                            const StepWork& run_task);

}  // namespace mlv::pipeline
