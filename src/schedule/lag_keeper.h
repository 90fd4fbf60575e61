#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "notify/alerts.h"
#include "schedule/lake_poll.h"
#include "schedule/run_queue.h"

namespace mlv::schedule {

/// Keeps each view that has a target lag, and all that is upstream of it, that fresh. It starts at most one run in half
/// of the lag, or more if the refresh takes long, and only if there is work to do. It looks for work when it hears of a
/// commit, and otherwise once that time has passed.
class LagKeeper {
 public:
  explicit LagKeeper(RunQueue& queue) : queue_(queue) {}

  /// Finds the views that have a target, and watches what they read.
  void FindViews(LakePoll& poll, int64_t now_micros);
  /// Gives the views that are behind their targets.
  std::vector<notify::MissedLag> Look(LakePoll& poll, int64_t now_micros);
  void NoteCommits(const std::set<lake::ObjectName>& tables, int64_t now_micros);
  void NoteEnd(const EndedRun& ended);

  /// When a commit that it has heard of is next due for a look.
  std::optional<int64_t> NextLook() const;
  std::optional<int64_t> ShortestLagMicros() const;

 private:
  struct Kept {
    int64_t lag_micros = 0;
    std::set<lake::ObjectName> steps;
    std::set<lake::ObjectName> inputs;
    /// The last instant at which the view is known to have had all that its sources had.
    int64_t fresh_micros = 0;
    int64_t run_micros = 0;
    /// The last run that was asked for.
    std::string run_id;
    int64_t asked_micros = 0;
    std::string sources;
    /// That run failed, and would fail again on the same sources.
    bool is_stuck = false;
    /// It was fresh when last seen, and no commit has been heard of since.
    bool is_current = false;
    bool has_new_commit = false;

    int64_t DueMicros() const;
  };

  bool NeedsRun(LakePoll& poll, Kept& kept, int64_t now_micros);

  RunQueue& queue_;
  std::map<lake::ObjectName, Kept> kept_;
};

}  // namespace mlv::schedule
