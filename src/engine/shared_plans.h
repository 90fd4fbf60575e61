#pragma once

#include <vector>

#include "plan/plan.h"

namespace mlv::engine {

/// Whether the node reads nothing of an enclosing query or recursion.
bool StandsAlone(const plan::PlanPtr& node);

/// Returns the nodes to compute once as common table expressions, mostly since they have several consumers. Each comes
/// after the nodes that it uses.
std::vector<plan::PlanPtr> FindSharedPlans(const plan::PlanPtr& root);

}  // namespace mlv::engine
