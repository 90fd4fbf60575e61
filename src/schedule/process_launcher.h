#pragma once

#include <string>
#include <vector>

#include "lake/fwd.h"
#include "runs/workers.h"
#include "schedule/run_queue.h"

namespace mlv::schedule {

/// Executes each run as `mlv refresh` in a worker process, and gets its results through runs/child_channel.h.
class ProcessLauncher final : public Launcher {
 public:
  /// `program` is the same as ServiceOptions::program.
  ProcessLauncher(lake::Lake& lake, std::vector<std::string> program);

  std::unique_ptr<RunningRun> Start(const QueuedRun& run) override;
  lake::RunResult GiveUp(const QueuedRun& run, const Error& cause) override;

 private:
  lake::Lake& lake_;
  runs::WorkerPool workers_;
};

/// Returns the run's results from the ledger, or nothing if the run is not recorded there.
std::optional<lake::RunResult> FindEndedRun(lake::Lake& lake, const std::string& run_id);

}  // namespace mlv::schedule
