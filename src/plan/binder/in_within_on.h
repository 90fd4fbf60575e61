#pragma once

#include "plan/binder/scope.h"
#include "sql/expression.h"

namespace mlv::plan {

/// In a filter, neither IN nor NOT IN over a subquery is ever NULL, and that is what a Subquery means in a plan. Spark
/// computes them in other ways in those terms of a join's condition that it cannot move into a filter on one input:
///
/// - Where the left side of IN is a constant, both are NULL where the SQL standard says so.
/// - Otherwise NOT IN is the opposite of IN, and so takes no notice of NULL.
///
/// Returns the condition with those meanings spelled out. `filters` are conditions that the join's rows pass later.
/// They matter because Spark turns an outer join into an inner one if they reject the rows that it pads with NULL.
ExpressionPtr SpellOutInWithinOn(const ExpressionPtr& condition, JoinKind kind, const BoundRelation& left,
                                 const BoundRelation& right, const std::vector<ast::ExpressionPtr>& filters);

}  // namespace mlv::plan
