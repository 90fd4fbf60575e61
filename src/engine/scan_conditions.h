#pragma once

#include <map>
#include <vector>

#include "delta/pruning.h"
#include "plan/plan.h"

namespace mlv::engine {

/// For each Scan, simple conditions that every row must meet to matter to the plan, so that files can be left unread.
std::map<const plan::Plan*, std::vector<delta::Condition>> FindScanConditions(const plan::PlanPtr& root);

}  // namespace mlv::engine
