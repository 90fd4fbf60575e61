#pragma once

#include <string>
#include <vector>

#include "lake/fwd.h"
#include "pipeline/run_request.h"
#include "pipeline/steps.h"
#include "pipeline/task_step.h"
#include "refresh/mode.h"
#include "runs/live_run.h"

namespace mlv::pipeline {

/// How the caller takes part in a run.
struct RunOptions {
  /// The run's id, for a caller that must know it beforehand. Such a run enters the ledger even if it has no steps.
  std::optional<std::string> run_id;
  Progress progress;
  /// Runs the tasks. If this is not set, the run leaves them out.
  TaskRunner run_task;
};

/// Refreshes views in dependency order, independent ones at the same time, and records the run in the ledger. A view
/// that fails is part of the result. It throws only when no run can start, as for a selector that matches nothing.
lake::RunResult Run(lake::Lake& lake, const RunRequest& request, const RunOptions& options = {});

}  // namespace mlv::pipeline
