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

/// Keeps each view that has a target lag within it, by refreshing the view and everything upstream. It starts a run
/// only if there is work to do, and at most once in half of the lag, or more often if the refresh takes long. It checks
/// for work after a commit is reported, and otherwise once that interval has passed.
class LagKeeper {
 public:
  explicit LagKeeper(RunQueue& queue) : queue_(queue) {}

  /// Finds the views that have a target lag, and has `poll` watch the tables that they read.
  void FindViews(LakePoll& poll, int64_t now_micros);
  /// Submits a run for the views that need one, and returns the views that have missed their target.
  std::vector<notify::MissedLag> Poll(LakePoll& poll, int64_t now_micros);
  void NoteCommits(const std::set<lake::ObjectName>& tables, int64_t now_micros);
  void NoteEnd(const EndedRun& ended);

  /// Returns when the next poll is due because of a reported commit, if there is one.
  std::optional<int64_t> NextPoll() const;
  std::optional<int64_t> ShortestLagMicros() const;

 private:
  struct TrackedView {
    int64_t lag_micros = 0;
    std::set<lake::ObjectName> steps;
    std::set<lake::ObjectName> inputs;
    /// The last instant at which the view is known to have been up to date with its sources.
    int64_t fresh_micros = 0;
    int64_t run_micros = 0;
    /// The last run that was submitted for the view, when that was, and the fingerprint of the sources then.
    std::string run_id;
    int64_t asked_micros = 0;
    std::string sources;
    /// The steps that failed in that run, if they would fail again on the same sources.
    std::vector<lake::ObjectName> stuck_steps;
    /// The version that each view among the steps had when that run was submitted.
    std::map<lake::ObjectName, delta::Version> versions;
    /// Whether the view was up to date when last checked, and no commit has been reported since.
    bool is_current = false;
    bool has_new_commit = false;

    int64_t DueMicros() const;
  };

  bool NeedsRun(LakePoll& poll, TrackedView& tracked, int64_t now_micros);

  RunQueue& queue_;
  std::map<lake::ObjectName, TrackedView> tracked_;
};

}  // namespace mlv::schedule
