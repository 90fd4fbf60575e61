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
  /// See Publication::Publish.
  std::vector<lake::ObjectName> order;
};

/// Publishes what `stage` adds, if every view of it is completed; otherwise the built ones become skipped. After losing
/// to another writer it calls `stage` once more, with those kept out. An error that belongs to no view is thrown.
std::vector<lake::ViewResult> PublishTogether(lake::Lake& lake, runs::LiveRun& run,
                                              const std::function<Staged(write::Publication&)>& stage);

/// What keeps these steps from being published, such as "the view a.b failed"; empty for nothing.
std::optional<std::string> FindObstacle(const std::vector<lake::ViewResult>& results);

}  // namespace mlv::pipeline
