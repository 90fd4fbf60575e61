#include "runs/run_commits.h"

#include "base/calendar.h"
#include "base/clock.h"
#include "delta/log_files.h"
#include "lake/catalog.h"
#include "lake/object.h"

namespace mlv::runs {

std::optional<delta::Version> FindCommitOfRun(lake::Catalog& catalog, const lake::ObjectName& view,
                                              const lake::RunResult& run) {
  const lake::ObjectPtr object = catalog.Find(view);
  if (!object || !object->snapshot) return std::nullopt;
  // The clocks of two writers may differ. A start in the future comes from a wrong clock, and bounds nothing.
  const int64_t earliest_millis =
      run.started_micros > NowMicros() ? 0 : (run.started_micros - kMicrosPerHour) / kMicrosPerMilli;
  for (delta::Version version = object->snapshot->version(); version >= 0; --version) {
    const std::optional<delta::Commit> commit = delta::ReadCommit(object->place, version);
    if (!commit || commit->timestamp < earliest_millis) break;
    const delta::Properties& parameters = commit->actions.info.parameters;
    if (const auto found = parameters.find(kRunParameter); found != parameters.end() && found->second == run.run_id)
      return version;
  }
  return std::nullopt;
}

}  // namespace mlv::runs
