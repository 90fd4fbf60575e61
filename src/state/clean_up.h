#pragma once

#include <optional>
#include <set>
#include <string>

#include "lake/record.h"

namespace mlv::state {

/// The names of all files that hold or describe the rows which a view has ingested.
std::set<std::string> NamesOfIngested(const storage::Place& folder, const std::optional<lake::IngestedRows>& ingested);

/// Follows a commit that led from the record `before` to the record `after`. It deletes the side state that only the
/// first one names, and what crashes left long ago. Nothing is deleted through a link.
void CleanUp(const storage::Place& view, const lake::Record& before, const lake::Record& after);

/// Does the same for the rows that were ingested into one slot's folder, and for no other kind.
void CleanUpIngested(const storage::Place& folder, const std::optional<lake::IngestedRows>& before,
                     const std::optional<lake::IngestedRows>& after);

}  // namespace mlv::state
