#pragma once

#include <vector>

#include "engine/embedded/key_statistics.h"
#include "plan/plan.h"

namespace mlv::engine {

/// The inner join of three or more `inputs` on `conditions`, with the columns of all in any order. It joins next
/// whichever two parts give the fewest rows, by the measured keys of the inputs. Inputs that no condition ties together
/// come last.
plan::PlanPtr JoinSmallestFirst(std::vector<plan::PlanPtr> inputs, const plan::Expressions& conditions,
                                KeyStatistics& statistics);

}  // namespace mlv::engine
