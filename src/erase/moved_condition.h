#pragma once

#include <map>
#include <optional>
#include <vector>

#include "plan/plan.h"

// Moves a condition through a query: up from its tables to its result, or down from its result to its tables. A moved
// condition finds derived rows even when their source rows are long gone.
namespace mlv::erase {

/// A predicate that can be applied to any rows, since its columns are matched by name.
struct NamedCondition {
  plan::ExpressionPtr predicate;
  /// The columns that the predicate reads.
  plan::Columns columns;

  static NamedCondition Over(plan::ExpressionPtr predicate, const plan::Columns& columns);
  plan::PlanPtr Filter(const plan::PlanPtr& rows) const;
};

using Conditions = std::map<plan::TablePtr, NamedCondition>;

/// Restates a condition on a query's tables as one on its result. Returns nothing unless the query passes on unchanged
/// every column that the condition reads.
std::optional<NamedCondition> CarryUp(const plan::PlanPtr& query, const Conditions& given);

/// Restates a condition on a query's result as conditions on its tables, which also match rows that the query filters
/// out. Returns nothing if the condition reads the result of an aggregate or a window, or both sides of a join.
std::optional<Conditions> PushDown(const plan::PlanPtr& query, const NamedCondition& condition);

}  // namespace mlv::erase
