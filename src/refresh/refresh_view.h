#pragma once

#include <functional>
#include <vector>

#include "lake/catalog.h"
#include "lake/live_run.h"
#include "lake/publication.h"
#include "lake/run.h"
#include "refresh/mode.h"

namespace mlv::refresh {

/// Decides, computes and commits one view of a run, and moves the catalog on to the version that results. If another
/// writer commits first, it plans again. A failure is part of the result.
lake::ViewResult RefreshView(lake::Catalog& catalog, const lake::LiveRun& run, const lake::ObjectName& name, Mode mode);

/// The same, but the commit goes to a publication, and the catalog on to the view as that will leave it. It does not
/// plan again: after kRefreshConflict, the whole publication must be made anew.
lake::ViewResult StageRefresh(lake::Catalog& catalog, const lake::LiveRun& run, const lake::ObjectName& name, Mode mode,
                              lake::Publication& publication);

struct RefreshPlan;
/// Computes and commits one view by a plan that the caller has made. Every failure is thrown.
void CarryOutRefresh(lake::Catalog& catalog, const lake::LiveRun& run, RefreshPlan plan, lake::ViewResult& result);

/// Times work on a view, which fills in the result, and makes what it throws the result's error.
lake::ViewResult ResultOfWork(const lake::ObjectName& name, const std::function<void(lake::ViewResult&)>& work);
void MarkFailed(lake::ViewResult& result, const Error& error);

/// Ends a run. The views that it did not refresh get the rules that they have, and the totals of the rows that they
/// keep.
lake::RunResult FinishRun(lake::Catalog& catalog, lake::LiveRun& run, std::vector<lake::ViewResult> results);

/// The result for a view that did not start, because of `cause`: a kUpstreamFailed or kCancelled.
lake::ViewResult NotStarted(const lake::ObjectName& name, const Error& cause);

}  // namespace mlv::refresh
