#pragma once

#include <vector>

#include "lake/fwd.h"
#include "runs/live_run.h"

namespace mlv::pipeline {

/// Adds a warning to the run for each stale or overdue object upstream of its views.
void WarnOfUpstream(lake::Catalog& catalog, const std::vector<lake::ViewResult>& results, runs::LiveRun& run);

/// Ends a run and enters it in the ledger. The results of views that did not complete are given the rules and standing
/// totals that those views still have.
lake::RunResult FinishRun(lake::Catalog& catalog, runs::LiveRun& run, std::vector<lake::ViewResult> results);

}  // namespace mlv::pipeline
