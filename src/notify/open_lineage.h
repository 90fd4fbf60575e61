#pragma once

#include <memory>
#include <string>

#include "lake/run_watcher.h"

// Tells a catalogue of runs, in OpenLineage's events.
namespace mlv::notify {

inline constexpr const char* kOpenLineageVariable = "MLV_OPENLINEAGE";

/// `destination` is an HTTP URL or the path of a file. Null if it is empty. Throws kUsage for another kind of URL.
std::shared_ptr<lake::RunWatcher> MakeOpenLineageWatcher(const std::string& destination);

}  // namespace mlv::notify
