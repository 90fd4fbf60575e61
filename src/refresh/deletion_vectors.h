#pragma once

#include <string>
#include <vector>

#include "lake/object.h"
#include "write/staged_commit.h"

namespace mlv::refresh {

/// Removing a row rewrites its file, which for scattered rows of a large view costs as much as a rebuild. So a view
/// that is created with many rows gets deletion vectors, unless it or the lake says no. This sets the property in the
/// commit that defines the view, and returns what the user must be told.
std::vector<std::string> ChooseDeletionVectors(const lake::Object& view, int64_t rows, write::StagedCommit& commit);

}  // namespace mlv::refresh
