#pragma once

#include "plan/plan.h"

namespace mlv::engine {

/// Rewrites each term `[NOT] EXISTS (... WHERE inner = outer AND ...)` of a Filter node as a semi or anti join. DuckDB
/// would otherwise join twice, since the optimiser pass that saves the second join is faulty and turned off.
plan::PlanPtr JoinForExists(const plan::PlanPtr& node);

}  // namespace mlv::engine
