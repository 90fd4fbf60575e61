#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "runs/live_run.h"
#include "write/publication.h"

// Runs that publish all their views or none.
namespace mlv::pipeline {

/// What one attempt has added to its publication.
struct Staged {
  std::vector<lake::ViewResult> results;
  /// The order in which to publish. See Publication::Publish.
  std::vector<lake::ObjectName> order;
};

/// Publishes what `stage` adds, if all its views completed. Otherwise the views that were built are marked as skipped.
/// After losing to another writer it calls `stage` once more, with other writers locked out. An error that belongs to
/// no view is thrown.
std::vector<lake::ViewResult> PublishTogether(lake::Lake& lake, runs::LiveRun& run,
                                              const std::function<Staged(write::Publication&)>& stage);

/// Returns what keeps these steps from being published, such as "the view a.b failed", or nothing if they can be.
std::optional<std::string> FindObstacle(const std::vector<lake::ViewResult>& results);

}  // namespace mlv::pipeline
