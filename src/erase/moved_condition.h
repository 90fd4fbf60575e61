#pragma once

#include <map>
#include <optional>
#include <vector>

#include "plan/plan.h"

// Moves a condition through a query: up from its tables to its result, or down from its result to its tables. A moved
// condition finds derived rows even when their source rows are long gone.
namespace mlv::erase {

/// Joins the terms with OR. Without any terms, the result is FALSE.
plan::ExpressionPtr MakeDisjunction(plan::Expressions terms);
/// Returns the test that each of the columns is not NULL.
plan::Expressions MakeTestsForValues(const plan::Columns& columns);

/// A predicate that can be applied to any rows, since its columns are matched by name.
struct NamedCondition {
  plan::ExpressionPtr predicate;
  /// The columns that the predicate reads.
  plan::Columns columns;

  static NamedCondition Over(plan::ExpressionPtr predicate, const plan::Columns& columns);
  plan::PlanPtr Filter(const plan::PlanPtr& rows) const;
};

/// The erasure's one condition, stated on each set of columns that copies those it reads. Rows have several such sets
/// where a table was joined twice, as for a sender and a recipient. Only erased rows meet any of them, however old.
struct CarriedCondition {
  std::vector<NamedCondition> alternatives;
  /// Whether some rows may derive from erased ones through a source whose columns are not among the alternatives.
  bool is_partial = false;

  /// Returns the rows that meet any alternative, or null if there are no alternatives.
  plan::PlanPtr Filter(const plan::PlanPtr& rows) const;
  /// Returns the rows about which the condition cannot tell, such as those stored before its columns were added.
  plan::PlanPtr Undecided(const plan::PlanPtr& rows) const;
};

using Conditions = std::map<plan::TablePtr, NamedCondition>;
using CarriedConditions = std::map<plan::TablePtr, CarriedCondition>;

/// Restates a condition on a query's tables as one on its result. An alternative is kept only if the query passes on
/// unchanged every column that it reads.
CarriedCondition CarryUp(const plan::PlanPtr& query, const CarriedConditions& given);

/// Restates a condition on a query's result as conditions on its tables, which also match rows that the query filters
/// out. Returns nothing if the condition reads the result of an aggregate or a window, or both sides of a join.
std::optional<Conditions> PushDown(const plan::PlanPtr& query, const NamedCondition& condition);

}  // namespace mlv::erase
