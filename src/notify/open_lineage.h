#pragma once

#include <memory>
#include <string>

#include "lake/run_watcher.h"

// Reports runs to a data catalogue as OpenLineage events.
namespace mlv::notify {

inline constexpr const char* kOpenLineageVariable = "MLV_OPENLINEAGE";

/// Returns a watcher that sends events to `destination`, which is an HTTP URL or the path of a file. Returns null if
/// `destination` is empty. Throws kUsage for another kind of URL.
std::shared_ptr<lake::RunWatcher> MakeOpenLineageWatcher(const std::string& destination);

}  // namespace mlv::notify
