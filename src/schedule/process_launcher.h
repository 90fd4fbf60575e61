#pragma once

#include <string>
#include <vector>

#include "lake/lake.h"
#include "runs/workers.h"
#include "schedule/run_queue.h"

namespace mlv::schedule {

/// Has a worker run each as `mlv refresh`, and hears what it did through runs/child_channel.h.
class ProcessLauncher final : public Launcher {
 public:
  /// See ServiceOptions::program.
  ProcessLauncher(lake::Lake& lake, std::vector<std::string> program);

  std::unique_ptr<RunningRun> Start(const QueuedRun& run) override;
  lake::RunResult GiveUp(const QueuedRun& run, const Error& cause) override;

 private:
  lake::Lake& lake_;
  runs::WorkerPool workers_;
};

/// Empty unless the ledger has the run.
std::optional<lake::RunResult> FindEndedRun(lake::Lake& lake, const std::string& run_id);

}  // namespace mlv::schedule
