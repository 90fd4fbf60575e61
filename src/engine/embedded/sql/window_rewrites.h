#pragma once

#include "plan/plan.h"

namespace mlv::engine {

/// The rows and columns of a Window node, from a plan that avoids two faults of DuckDB's window operator:
/// - It takes `PARTITION BY a, a` and `PARTITION BY a, b` in one SELECT for the same, and its optimiser can make the
///   former out of two keys that a join has made equal.
/// - For an aggregate that takes a whole partition in some order, it numbers the partitions in 16 bits, so that a large
///   input gives one partition's result to another.
plan::PlanPtr RewriteWindow(const plan::PlanPtr& node);

}  // namespace mlv::engine
