#pragma once

#include <map>
#include <optional>
#include <vector>

#include "plan/plan.h"

// A condition on the rows of one table, said of the rows that it becomes or that it was made of. This finds rows also
// where the ones that they came of are long gone.
namespace mlv::erase {

/// A predicate over some columns, which are known by name.
struct NamedCondition {
  plan::ExpressionPtr predicate;
  /// Those that it reads.
  plan::Columns columns;

  static NamedCondition Over(plan::ExpressionPtr predicate, const plan::Columns& columns);
  plan::PlanPtr Filter(const plan::PlanPtr& rows) const;
};

using Conditions = std::map<plan::TablePtr, NamedCondition>;

/// The condition on a query's rows, if it passes on unchanged all the columns that the condition on its tables reads.
std::optional<NamedCondition> CarryUp(const plan::PlanPtr& query, const Conditions& given);

/// The condition on the tables' rows that would give the query's rows which meet it, were they not filtered out. Empty
/// if it reads the result of an aggregate or a window, or both sides of a join.
std::optional<Conditions> PushDown(const plan::PlanPtr& query, const NamedCondition& condition);

}  // namespace mlv::erase
