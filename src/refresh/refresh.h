#pragma once

#include "refresh/refresh_plan.h"
#include "runs/run_context.h"
#include "write/publication.h"

// A refresh of one view has four steps: decide, compute, check and commit. Each gives a value that the next one takes:
//
//     Decide -> RefreshPlan -> Compute -> StagedRows -> Check -> CheckedRows -> Commit -> ViewResult
namespace mlv::refresh {

/// Refreshes one view of a run in a commit of its own, and advances the catalog to the resulting version. If another
/// writer commits first, it decides again. A failure is returned in the result, not thrown.
lake::ViewResult RefreshView(lake::Catalog& catalog, const runs::RunContext& run, const lake::ObjectName& name,
                             Mode mode);

/// Refreshes one view as part of a publication, and advances the catalog to a preview of the view. It does not retry:
/// after kRefreshConflict, the whole publication must be staged again.
lake::ViewResult StageRefresh(lake::Catalog& catalog, const runs::RunContext& run, const lake::ObjectName& name,
                              Mode mode, write::Publication& publication);

/// Takes a decided plan through the steps compute, check and commit, and advances the catalog. A failure is returned in
/// the result, as kDeltaConflict if another writer came first.
lake::ViewResult CarryOut(lake::Catalog& catalog, RefreshPlan plan, write::Committer& committer);

}  // namespace mlv::refresh
