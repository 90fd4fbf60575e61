#pragma once

#include "plan/plan.h"

// Spark stops at the first term of AND or OR that decides it, so `n <> 0 AND 1 / n > 2` never divides by zero. DuckDB
// computes all terms, or reorders them. These rewrites keep Spark's order where a term can raise an error.

namespace mlv::engine {

/// Whether this node itself calls a random function.
bool IsRandomCall(const plan::Expression& node);

/// Rewrites a call of AND or OR to evaluate its terms in order. Returns null for other calls, or if no guard is needed.
plan::ExpressionPtr GuardLogic(const plan::Expression& call);

/// Splits a WHERE or ON condition over `inputs` into terms, and guards those that can raise an error. As in Spark, a
/// term that reads one side of a join is guarded only by terms on that side, so that it can still run before the join.
plan::Expressions GuardTerms(const plan::ExpressionPtr& condition, const std::vector<plan::PlanPtr>& inputs);

}  // namespace mlv::engine
