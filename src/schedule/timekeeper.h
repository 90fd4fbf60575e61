#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "schedule/documents.h"
#include "schedule/lake_poll.h"
#include "schedule/run_queue.h"
#include "schedule/schedule.h"

namespace mlv::schedule {

/// Submits a run whenever a schedule is due. A due time is stored as done only once its run has ended, so a restart
/// neither loses a run nor repeats one. Only one Timekeeper may work on a lake at a time.
class Timekeeper {
 public:
  Timekeeper(lake::Lake& lake, RunQueue& queue) : lake_(lake), queue_(queue) {}

  /// Rereads the schedules and their sources. Returns the errors of the schedules that cannot be read.
  std::vector<Error> Poll(LakePoll& poll, int64_t now_micros);
  /// Submits the runs that are due. It reads the lake only if there is one.
  void FireDue(LakePoll& poll, int64_t now_micros);
  /// Returns when the next quiet period of an ON CHANGE schedule ends, at which time the sources must be polled.
  std::optional<int64_t> NextPoll() const;
  /// Drops all cached state, for when another server may have fired the schedules meanwhile.
  void ForgetAll() { tracked_.clear(); }
  void NoteEnd(const EndedRun& ended);

 private:
  struct TrackedSchedule {
    Schedule schedule;
    ScheduleState state;
    int64_t polled_micros = 0;
    std::optional<int64_t> next_micros;
    /// For an ON CHANGE trigger: the last fingerprint of the sources, since when it has stayed the same, and since when
    /// it has differed from that of the last run.
    std::string sources;
    int64_t quiet_since = 0;
    std::optional<int64_t> changed_since;
  };

  void PollSchedule(const std::string& name, LakePoll& poll, int64_t now_micros);
  void ResolveInheritedRuns(TrackedSchedule& tracked);
  static void WatchSources(TrackedSchedule& tracked, LakePoll& poll, int64_t now_micros);
  void Fire(TrackedSchedule& tracked, LakePoll& poll, int64_t now_micros);
  void Save(TrackedSchedule& tracked);

  lake::Lake& lake_;
  RunQueue& queue_;
  std::map<std::string, TrackedSchedule> tracked_;
};

ScheduleState ReadScheduleState(const lake::Lake& lake, const Schedule& schedule);

/// Returns when a timed schedule is next due, which after downtime is in the past. Stored times that are far ahead of
/// `now_micros` come from a wrong clock, and are ignored.
std::optional<int64_t> NextDue(const Schedule& schedule, const ScheduleState& state, int64_t now_micros);

}  // namespace mlv::schedule
