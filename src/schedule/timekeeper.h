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

/// Asks for a run whenever a schedule is due. What was due counts as done only once its run has ended, and that is
/// stored, so a restart neither loses a run nor repeats one. Only one may work on a lake at a time.
class Timekeeper {
 public:
  Timekeeper(lake::Lake& lake, RunQueue& queue) : lake_(lake), queue_(queue) {}

  /// Reads the schedules and their sources anew. Gives the faults of those that cannot be read.
  std::vector<Error> Look(LakePoll& poll, int64_t now_micros);
  /// Needs no look at the lake unless a schedule is due.
  void FireDue(LakePoll& poll, int64_t now_micros);
  /// When the sources of a schedule that waits for them to be quiet will have been so for long enough.
  std::optional<int64_t> NextLook() const;
  /// For when another server may have fired the schedules meanwhile.
  void ForgetAll() { kept_.clear(); }
  void NoteEnd(const EndedRun& ended);

 private:
  struct Kept {
    Schedule schedule;
    ScheduleState state;
    int64_t looked_micros = 0;
    std::optional<int64_t> next_micros;
    /// For a trigger on change: the sources as they were last seen, since when they have been so, and since when they
    /// have differed from those of the last run.
    std::string sources;
    int64_t quiet_since = 0;
    std::optional<int64_t> changed_since;
  };

  void LookAt(const std::string& name, LakePoll& poll, int64_t now_micros);
  void SettleInherited(Kept& kept);
  static void WatchSources(Kept& kept, LakePoll& poll, int64_t now_micros);
  void Fire(Kept& kept, LakePoll& poll, int64_t now_micros);
  void Save(Kept& kept);

  lake::Lake& lake_;
  RunQueue& queue_;
  std::map<std::string, Kept> kept_;
};

ScheduleState ReadScheduleState(const lake::Lake& lake, const Schedule& schedule);

/// When a timed schedule is next due, which after downtime is in the past. Stored times that are far ahead of
/// `now_micros` come from a wrong clock, and count for nothing.
std::optional<int64_t> NextDue(const Schedule& schedule, const ScheduleState& state, int64_t now_micros);

}  // namespace mlv::schedule
