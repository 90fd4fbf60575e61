#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lake/lake.h"
#include "lake/named_files.h"
#include "lake/run.h"

// What the scheduler stores: a folder under Files/_mlv for each kind of thing, with a JSON file for each name.
namespace mlv::schedule {

inline lake::NamedFiles FilesOfSchedules(const lake::Lake& lake) { return {lake, "schedules"}; }

/// A run that a schedule has asked for, and what is done once it ends.
struct PendingRun {
  std::string run_id;
  int64_t until_micros = 0;
  std::string sources;
};

struct ScheduleState {
  /// The schedule's id, which keeps it from inheriting the state of a dropped one of the same name.
  std::string id;
  /// What was due up to this instant has been run.
  int64_t done_micros = 0;
  /// For a trigger on change: a fingerprint of the sources that its last run had.
  std::string sources;
  std::vector<PendingRun> pending;
  std::string last_run_id;
  std::optional<lake::Status> last_status;
  std::optional<int64_t> last_micros;
};

std::string EncodeState(const ScheduleState& state);
/// Blank for a damaged one.
ScheduleState DecodeState(std::string_view text);

}  // namespace mlv::schedule
