#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "schedule/lag_keeper.h"
#include "schedule/timekeeper.h"

namespace mlv::schedule {

/// What one tick brought.
struct News {
  std::vector<EndedRun> ended;
  /// Empty unless the tick looked at the lake.
  std::optional<std::vector<notify::MissedLag>> missed_lags;
  std::vector<Error> faults;
};

/// The service without its threads and its clock: it does all that is due when it is told the time.
class Scheduler {
 public:
  Scheduler(lake::Lake& lake, RunQueue& queue)
      : lake_(lake), queue_(queue), timekeeper_(lake, queue), lag_keeper_(queue) {}

  /// With `looks`, it reads the schedules and the sources anew, and tries to become the lake's one scheduler.
  News Tick(int64_t now_micros, bool looks);
  bool fires_schedules() const { return lock_ != nullptr; }

 private:
  void Fire(int64_t now_micros, bool looks, News& news);
  void Advance(int64_t now_micros, News& news);

  lake::Lake& lake_;
  RunQueue& queue_;
  std::unique_ptr<storage::Lock> lock_;
  Timekeeper timekeeper_;
  LagKeeper lag_keeper_;
};

}  // namespace mlv::schedule
