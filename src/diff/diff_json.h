#pragma once

#include <string>
#include <vector>

#include "diff/diff.h"

namespace mlv::diff {

/// Returns the output of `mlv diff --format json`. Scripts depend on it: add keys, and never change one.
std::string DiffJson(const DiffRequest& request, const std::vector<TableDiff>& diffs);

std::vector<std::string> KeyNames(const RowChanges& rows);

}  // namespace mlv::diff
