#pragma once

#include "plan/plan.h"

namespace mlv::engine {

/// A plan with the same rows and columns, but without the shapes for which DuckDB gives wrong rows.
plan::PlanPtr WithWorkarounds(const plan::PlanPtr& plan);

}  // namespace mlv::engine
