#pragma once

#include <map>
#include <vector>

#include "delta/pruning.h"
#include "plan/plan.h"

namespace mlv::engine {

/// Finds, for each Scan, simple conditions that a row must meet to matter to the plan, so that files can be skipped.
std::map<const plan::Plan*, std::vector<delta::Condition>> FindScanConditions(const plan::PlanPtr& root);

}  // namespace mlv::engine
