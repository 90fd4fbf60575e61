#pragma once

#include <vector>

#include "pipeline/steps.h"
#include "refresh/mode.h"

namespace mlv::pipeline {

/// What a task does cannot be held back, so an atomic run takes its steps in three phases.
struct Phases {
  /// Tasks that read none of the run's views.
  std::vector<lake::ObjectName> before;
  std::vector<lake::ObjectName> views;
  /// The other tasks.
  std::vector<lake::ObjectName> after;
};

/// Throws kUnsupported for a task between two of the views.
Phases SplitIntoPhases(const lake::Graph& graph, const std::vector<lake::ObjectName>& order);

/// Refreshes the views and publishes them together. Leaves `catalog` at the versions that result.
std::vector<lake::ViewResult> RunAtomically(lake::Catalog& catalog, const lake::Graph& graph, runs::LiveRun& run,
                                            const Phases& phases, refresh::Mode mode, const Progress& progress,
                                            const StepWork& run_task);

}  // namespace mlv::pipeline
