#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "runs/ledger.h"
#include "runs/run_progress.h"
#include "server/api.h"

// One view of all runs, whether they are in the queue, under way in any process, or in the ledger.
namespace mlv::server {

enum class Phase : uint8_t { kQueued, kRunning, kEnded };

/// A run with the state of each step.
struct RunState : runs::RunProgress {
  Phase phase = Phase::kEnded;
};

/// A run as a line in a list, with counts in place of its steps.
struct RunListing : runs::RunSummary {
  Phase phase = Phase::kEnded;
  int64_t views_pending = 0;
};

/// Returns the runs that have not ended, oldest first.
std::vector<RunState> ReadPendingRuns(Api& api);
/// Returns the run whose id starts with `id`. Throws kRunNotFound.
RunState FindRun(Api& api, std::string_view id);
/// Cancels the run whose id starts with `id`, and returns its full id. Throws kRunNotFound, or a Refusal if it has
/// ended.
std::string CancelPendingRun(Api& api, std::string_view id);
RunListing ListingOf(const RunState& state);

struct RunPage {
  /// The runs, newest first. The first page starts with all runs that have not ended.
  std::vector<RunListing> runs;
  /// The `before_micros` of the next page, if there is one.
  std::optional<int64_t> next_micros;
};

/// Reads one page of runs. With a `status`, it has only the runs that ended with that status.
RunPage ReadRunPage(Api& api, int64_t limit, std::optional<int64_t> before_micros,
                    std::optional<lake::Status> status = {});

}  // namespace mlv::server
