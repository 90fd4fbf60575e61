#include "runs/run_progress.h"

#include <algorithm>

#include "base/clock.h"
#include "runs/journal.h"
#include "runs/run_marker.h"

namespace mlv::runs {

std::vector<RunProgress> ReadLiveRuns(lake::Lake& lake) {
  std::vector<RunProgress> runs = ReadMarkedRuns(lake);
  // A run is in the journal before its marker goes, so in this order none is missed.
  FlushJournal(lake);
  return runs;
}

std::vector<RunProgress> ReadMarkedRuns(lake::Lake& lake) {
  if (ListMarkers(lake).empty()) return {};
  const auto lock = LockMarkers(lake);
  RecordDeadRuns(lake);
  std::vector<RunProgress> runs;
  for (const RunMarker& marker : ListMarkers(lake)) {
    lake::RunResult& run = runs.emplace_back(marker.ReadProgress()).run;
    run.duration_ms = std::max<int64_t>(0, (NowMicros() - run.started_micros) / 1000);
  }
  return runs;
}

bool RequestCancel(lake::Lake& lake, std::string_view run_id) {
  const auto lock = LockMarkers(lake);
  RecordDeadRuns(lake);
  for (const RunMarker& marker : ListMarkers(lake)) {
    if (marker.run().run_id != run_id) continue;
    marker.cancel_file().Replace("");
    return true;
  }
  return false;
}

}  // namespace mlv::runs
