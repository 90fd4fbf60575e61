#pragma once

#include <vector>

#include "engine/embedded/key_statistics.h"
#include "plan/plan.h"

namespace mlv::engine {

/// Builds the inner join of three or more `inputs` on `conditions`, with all their columns in any order. It greedily
/// joins the two subtrees with the smallest estimated result. Inputs that no condition connects are joined last.
plan::PlanPtr JoinSmallestFirst(std::vector<plan::PlanPtr> inputs, const plan::Expressions& conditions,
                                KeyStatistics& statistics);

}  // namespace mlv::engine
