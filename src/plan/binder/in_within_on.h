#pragma once

#include "plan/plan.h"

namespace mlv::plan {

/// In a filter, neither IN nor NOT IN over a subquery is ever NULL, and that is what a Subquery means in a plan. Spark
/// computes them in other ways in those terms of a join's condition that it cannot move into a filter on one input:
///
/// - Where the left side of IN is a constant, both are NULL where the SQL standard says so.
/// - Otherwise NOT IN is the opposite of IN, and so takes no notice of NULL.
///
/// This gives the condition with those meanings spelled out.
ExpressionPtr SpellOutInWithinOn(const ExpressionPtr& condition, JoinKind kind, const PlanPtr& left,
                                 const PlanPtr& right);

}  // namespace mlv::plan
