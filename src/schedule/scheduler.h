#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "schedule/lag_keeper.h"
#include "schedule/timekeeper.h"

namespace mlv::schedule {

/// How much of the lake a tick reads anew.
enum class Look : uint8_t {
  kNone,
  kSources,  // The schedules, and what they and the views with a target lag read.
  kLake,     // Also every view, for new definitions and targets.
};

/// What one tick brought.
struct News {
  std::vector<EndedRun> ended;
  /// Empty unless the tick looked at the lake.
  std::optional<std::vector<notify::MissedLag>> missed_lags;
  std::vector<Error> faults;
  /// After a look at the whole lake: the tables whose commits NoteCommits should hear of.
  std::optional<SeenTables> watched;
};

/// The service without its threads and its clock: it does all that is due when it is told the time.
class Scheduler {
 public:
  Scheduler(lake::Lake& lake, RunQueue& queue)
      : lake_(lake), queue_(queue), timekeeper_(lake, queue), lag_keeper_(queue) {}

  /// With any look, it also tries to become the lake's one scheduler.
  News Tick(int64_t now_micros, Look look);
  void NoteCommits(const std::set<lake::ObjectName>& tables, int64_t now_micros);
  /// When it next needs a look at the sources, because of commits that it knows of.
  std::optional<int64_t> NextLook() const;
  std::optional<int64_t> ShortestLagMicros() const { return lag_keeper_.ShortestLagMicros(); }
  bool fires_schedules() const { return lock_ != nullptr; }

 private:
  void Fire(int64_t now_micros, Look look, News& news);
  void Advance(int64_t now_micros, News& news);

  lake::Lake& lake_;
  RunQueue& queue_;
  std::unique_ptr<storage::Lock> lock_;
  Timekeeper timekeeper_;
  LagKeeper lag_keeper_;
  /// From the last look at the whole lake, if that needed it.
  std::shared_ptr<const lake::Graph> graph_;
};

}  // namespace mlv::schedule
