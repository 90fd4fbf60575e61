#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "schedule/lag_keeper.h"
#include "schedule/timekeeper.h"

namespace mlv::schedule {

/// How much of the lake a tick polls.
enum class PollScope : uint8_t {
  kNone,
  kSources,  // The schedules, and what they and the views with a target lag read.
  kLake,     // Also every view, to find new definitions and target lags.
};

/// What happened during one tick of the scheduler.
struct TickResult {
  std::vector<EndedRun> ended;
  /// The views that have missed their target lag. Set only if the tick polled the lake.
  std::optional<std::vector<notify::MissedLag>> missed_lags;
  std::vector<Error> faults;
  /// The tables whose commits should be passed to NoteCommits. Set only after a poll of the whole lake.
  std::optional<SeenTables> watched;
};

/// The logic of the Service, without threads or a clock. Each tick is given the time, and does all that is due.
class Scheduler {
 public:
  Scheduler(lake::Lake& lake, RunQueue& queue)
      : lake_(lake), queue_(queue), timekeeper_(lake, queue), lag_keeper_(queue) {}

  /// Advances the queue and submits the runs that are due. A tick that polls also tries to take the lock that makes
  /// this the lake's only scheduler.
  TickResult Tick(int64_t now_micros, PollScope scope);
  void NoteCommits(const std::set<lake::ObjectName>& tables, int64_t now_micros);
  /// Returns when the sources must next be polled because of commits that are already known.
  std::optional<int64_t> NextPoll() const;
  std::optional<int64_t> ShortestLagMicros() const { return lag_keeper_.ShortestLagMicros(); }
  bool fires_schedules() const { return lock_ != nullptr; }

 private:
  void Fire(int64_t now_micros, PollScope scope, TickResult& tick);
  void Advance(int64_t now_micros, TickResult& tick);

  lake::Lake& lake_;
  RunQueue& queue_;
  std::unique_ptr<storage::Lock> lock_;
  Timekeeper timekeeper_;
  LagKeeper lag_keeper_;
  /// The graph from the last poll of the whole lake, or null if that poll did not need it.
  std::shared_ptr<const lake::Graph> graph_;
};

}  // namespace mlv::schedule
