#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "notify/alerts.h"
#include "schedule/lake_poll.h"
#include "schedule/run_queue.h"

namespace mlv::schedule {

/// Keeps each view that has a target lag, and all that is upstream of it, that fresh. It looks at a view once half of
/// its lag has passed, or sooner if its refresh takes long, and asks for a run only if there is work to do.
class LagKeeper {
 public:
  explicit LagKeeper(RunQueue& queue) : queue_(queue) {}

  /// Gives the views that are behind their targets.
  std::vector<notify::MissedLag> Look(LakePoll& poll, int64_t now_micros);
  void NoteEnd(const EndedRun& ended);

 private:
  struct Kept {
    /// The last instant at which the view is known to have had all that its sources had.
    int64_t fresh_micros = 0;
    int64_t run_micros = 0;
    /// The last run that was asked for.
    std::string run_id;
    int64_t asked_micros = 0;
    std::string sources;
    /// That run failed, and would fail again on the same sources.
    bool is_stuck = false;
  };

  bool NeedsRun(LakePoll& poll, const lake::ObjectName& view, int64_t lag_micros, Kept& kept, int64_t now_micros);

  RunQueue& queue_;
  std::map<lake::ObjectName, Kept> kept_;
};

}  // namespace mlv::schedule
