#pragma once

#include <vector>

#include "plan/plan.h"

namespace mlv::engine {

/// Whether the node reads nothing of an enclosing query or recursion.
bool StandsAlone(const plan::PlanPtr& node);

/// The nodes that are worth computing once and first, mostly since they are used several times, each after those that
/// it uses.
std::vector<plan::PlanPtr> FindSharedPlans(const plan::PlanPtr& root);

}  // namespace mlv::engine
