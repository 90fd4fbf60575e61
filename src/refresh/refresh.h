#pragma once

#include "refresh/refresh_plan.h"
#include "runs/run_context.h"
#include "write/publication.h"

// A refresh of one view has four steps: decide, compute, check and commit. Each gives a value that the next one takes.
namespace mlv::refresh {

/// Refreshes one view of a run in a commit of its own, and moves the catalog on to the version that results. If another
/// writer commits first, it decides again. A failure is part of the result.
lake::ViewResult RefreshView(lake::Catalog& catalog, const runs::RunContext& run, const lake::ObjectName& name,
                             Mode mode);

/// Refreshes one view as part of a publication, and moves the catalog on to the view as that will leave it. It does not
/// decide again: after kRefreshConflict, the whole publication must be made anew.
lake::ViewResult StageRefresh(lake::Catalog& catalog, const runs::RunContext& run, const lake::ObjectName& name,
                              Mode mode, write::Publication& publication);

/// Takes a plan through the remaining steps, and moves the catalog on. A failure is part of the result, and losing to
/// another writer is a kDeltaConflict there.
lake::ViewResult CarryOut(lake::Catalog& catalog, RefreshPlan plan, write::Committer& committer);

}  // namespace mlv::refresh
