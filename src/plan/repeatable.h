#pragma once

#include "plan/plan.h"

namespace mlv::plan {

/// SQL leaves some results open: which of two tied rows comes first, the order of collect_list, the last digits of a
/// sum of doubles. This gives a plan that settles each by the rows' values alone, whatever their order or the number of
/// threads. Its result is one that the query allows, and a later refresh can compute any stored row again.
PlanPtr MakeRepeatable(const PlanPtr& plan);

/// Whether the order in which an aggregate call takes its rows can change its result.
bool DependsOnOrder(const ExpressionPtr& call);

/// Returns the aggregate call with `keys` appended to its own ordering, so that they break its ties.
ExpressionPtr WithOrder(const ExpressionPtr& call, const Expressions& keys, const std::vector<SortOrder>& order);

}  // namespace mlv::plan
