#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lake/fwd.h"
#include "lake/run.h"

// Runs under way, as any process sees them.
namespace mlv::runs {

/// The progress of a run, which its process writes four times a second, or once a second in a cloud. A run younger than
/// that lists no views yet.
struct RunProgress {
  /// The run so far. It lists the views that have ended, and its status means nothing yet.
  lake::RunResult run;
  /// The steps that are running, each with the instant at which it started.
  std::vector<std::pair<lake::ObjectName, int64_t>> running;
  std::vector<lake::ObjectName> waiting;
};

/// Returns the runs under way, oldest first. A run is in the ledger before it leaves this list, and one whose process
/// died is entered there now.
std::vector<RunProgress> ReadLiveRuns(lake::Lake& lake);
/// Like ReadLiveRuns, but does not move the journal's runs to the ledger.
std::vector<RunProgress> ReadMarkedRuns(lake::Lake& lake);

/// Asks the run's process to cancel it. Returns false if no such run is under way.
bool RequestCancel(lake::Lake& lake, std::string_view run_id);

}  // namespace mlv::runs
