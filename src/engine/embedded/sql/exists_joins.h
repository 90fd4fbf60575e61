#pragma once

#include "plan/plan.h"

namespace mlv::engine {

/// The rows of a Filter node, with each of its terms `[NOT] EXISTS (... WHERE inner = outer AND ...)` as a semi or anti
/// join. DuckDB would otherwise join twice, since the pass that spares it one join is among the faulty ones.
plan::PlanPtr JoinForExists(const plan::PlanPtr& node);

}  // namespace mlv::engine
