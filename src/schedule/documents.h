#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lake/fwd.h"
#include "lake/named_files.h"
#include "lake/run.h"

// The files that the scheduler stores under Files/_mlv: for each schedule, its definition and its state as JSON.
namespace mlv::schedule {

inline lake::NamedFiles FilesOfSchedules(const lake::Lake& lake) { return {lake, "schedules"}; }

/// A run that a schedule has asked for. When it ends, `until_micros` and `sources` are copied into the schedule's
/// state.
struct PendingRun {
  std::string run_id;
  int64_t until_micros = 0;
  std::string sources;
};

/// The progress of a schedule, which is stored so that it survives a restart.
struct ScheduleState {
  /// The schedule's id, which keeps a schedule from inheriting the state of a dropped one with the same name.
  std::string id;
  /// Everything that was due up to this instant has been run.
  int64_t done_micros = 0;
  /// For an ON CHANGE trigger, the fingerprint that the sources had at the last run.
  std::string sources;
  std::vector<PendingRun> pending;
  std::string last_run_id;
  std::optional<lake::Status> last_status;
  std::optional<int64_t> last_micros;
};

std::string EncodeState(const ScheduleState& state);
/// Returns a blank state if the text is damaged.
ScheduleState DecodeState(std::string_view text);

}  // namespace mlv::schedule
