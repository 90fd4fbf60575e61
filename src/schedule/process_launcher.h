#pragma once

#include <string>
#include <vector>

#include "lake/lake.h"
#include "schedule/run_queue.h"

namespace mlv::schedule {

/// Runs each as `mlv refresh`, and hears what it did through runs/child_channel.h.
class ProcessLauncher final : public Launcher {
 public:
  /// See ServiceOptions::program.
  ProcessLauncher(lake::Lake& lake, std::vector<std::string> program) : lake_(lake), program_(std::move(program)) {}

  std::unique_ptr<RunningRun> Start(const QueuedRun& run) override;
  lake::RunResult GiveUp(const QueuedRun& run, const Error& cause) override;

 private:
  lake::Lake& lake_;
  std::vector<std::string> program_;
};

/// Empty unless the ledger has the run.
std::optional<lake::RunResult> FindEndedRun(lake::Lake& lake, const std::string& run_id);

}  // namespace mlv::schedule
