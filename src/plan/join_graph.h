#pragma once

#include <cstddef>
#include <set>
#include <vector>

#include "plan/plan.h"

// Neighbouring inner joins and filters can run in any order. Their inputs are the nodes of a graph, whose edges are the
// conditions that read two of them.
namespace mlv::plan {

/// The condition of a filter or of an inner join that is not lateral. Null for any other node.
ExpressionPtr InnerConditionOf(const Plan& node);

/// The positions of those `inputs` whose columns the expression reads.
std::set<size_t> InputsRead(const ExpressionPtr& expression, const std::vector<PlanPtr>& inputs);

/// Rewrites a key over a projection's `columns` as a key over the projection's input, by substituting their `values`.
/// Returns null if the result has a subquery or is large, as it would be down a chain of projections that each read a
/// column several times.
ExpressionPtr KeyBelow(const ExpressionPtr& key, const Columns& columns, const Expressions& values);

}  // namespace mlv::plan
