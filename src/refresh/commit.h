#pragma once

#include "refresh/check.h"
#include "write/committer.h"

// The last step of a refresh. Both functions advance the catalog, and throw kDeltaConflict if another writer came
// first.
namespace mlv::refresh {

/// Stores the refresh's record, and hands the rows to the committer as one Delta commit that names that record. Then it
/// cleans up after the last refresh, and offers the view's change to its dependants in the run.
lake::ViewResult Commit(lake::Catalog& catalog, const RefreshPlan& plan, const CheckedRows& checked,
                        write::Committer& committer);

/// Ends a refresh that has no rows to write. It commits only if the sources' new positions are worth recording.
lake::ViewResult CommitPositions(lake::Catalog& catalog, const RefreshPlan& plan, write::Committer& committer);

}  // namespace mlv::refresh
