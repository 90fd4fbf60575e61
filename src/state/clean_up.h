#pragma once

#include <optional>
#include <set>
#include <string>

#include "lake/record.h"

namespace mlv::state {

/// Returns the names of all files that hold or describe the rows which a view has ingested.
std::set<std::string> NamesOfIngested(const storage::Place& folder, const std::optional<lake::IngestedRows>& ingested);

/// Cleans up after a commit that replaced the record `before` with `after`. It deletes the side state that only
/// `before` names, and old files that crashes have left. Nothing is deleted through a link.
void CleanUp(const storage::Place& view, const lake::Record& before, const lake::Record& after);

/// Like CleanUp, but only for the ingested rows in one slot's folder.
void CleanUpIngested(const storage::Place& folder, const std::optional<lake::IngestedRows>& before,
                     const std::optional<lake::IngestedRows>& after);

}  // namespace mlv::state
