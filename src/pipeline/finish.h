#pragma once

#include <vector>

#include "lake/catalog.h"
#include "runs/live_run.h"

namespace mlv::pipeline {

/// Warns of what the run's views read that is stale or overdue.
void WarnOfUpstream(lake::Catalog& catalog, const std::vector<lake::ViewResult>& results, runs::LiveRun& run);

/// Ends a run. The views that it did not refresh get the rules that they have, and the totals of the rows that they
/// keep.
lake::RunResult FinishRun(lake::Catalog& catalog, runs::LiveRun& run, std::vector<lake::ViewResult> results);

}  // namespace mlv::pipeline
