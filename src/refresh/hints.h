#pragma once

#include <vector>

#include "view/binding.h"
#include "write/staged_commit.h"

namespace mlv::refresh {

/// Returns a kHintViolation if two rows of the staged view agree in the columns of a REFRESH_HINT. Only keys that occur
/// in the `added` files are checked.
std::optional<Error> FindFalseHint(write::StagedCommit& commit, const view::BoundView& view,
                                   const lake::ObjectName& name, const std::vector<delta::AddFile>& added);

}  // namespace mlv::refresh
