#pragma once

#include <functional>
#include <map>
#include <set>

#include "plan/plan.h"

// Tools for rewrites. Each gives a new plan and leaves the old one as it is.
namespace mlv::plan {

/// The same node over other inputs. A node that passes on its inputs' columns passes on those of the new ones.
PlanPtr WithInputs(const PlanPtr& node, std::vector<PlanPtr> inputs);

/// The same node with each of ExpressionsOf replaced.
PlanPtr WithExpressions(const PlanPtr& node, const std::function<ExpressionPtr(const ExpressionPtr&)>& replace);

/// Rebuilds plans from the leaves up, subqueries included. A node is rebuilt once, so what was shared stays shared, and
/// a part in which nothing is replaced stays the same object.
class PlanTransform {
 public:
  /// Takes a node, and the same over its transformed inputs. Gives what stands for it.
  using Rule = std::function<PlanPtr(const PlanPtr& original, const PlanPtr& rebuilt)>;

  explicit PlanTransform(Rule rule) : rule_(std::move(rule)) {}

  PlanPtr Apply(const PlanPtr& plan);
  /// Transforms the plans of the expression's subqueries.
  ExpressionPtr Apply(const ExpressionPtr& expression);

 private:
  Rule rule_;
  std::map<PlanPtr, PlanPtr> results_;
};

/// The plan with each scan of one of these tables replaced by rows that have the table's types.
PlanPtr ReplaceTables(const PlanPtr& plan, const std::map<TablePtr, PlanPtr>& replacements);

/// The same rows from a plan whose nodes have no columns but its UsedColumns.
PlanPtr PruneColumns(const PlanPtr& plan);

/// The expression with each of `columns` replaced by the value at its position.
ExpressionPtr Substitute(const ExpressionPtr& expression, const Columns& columns, const Expressions& values);

/// The columns that an expression takes from outside itself, those in its subqueries included.
std::set<ColumnId> ColumnsIn(const ExpressionPtr& expression);
/// Whether ColumnsIn the expression are all among `columns`.
bool IsOver(const ExpressionPtr& expression, const Columns& columns);

bool HasSubquery(const ExpressionPtr& expression);

/// An aggregate call that has no FILTER, with this one.
ExpressionPtr WithFilter(const ExpressionPtr& call, ExpressionPtr condition);

/// TRUE for no terms.
ExpressionPtr MakeConjunction(Expressions terms);

/// Whether the plan only filters and projects one table, so that reading it twice is as cheap as keeping its rows.
bool IsPlainRead(const PlanPtr& plan);

}  // namespace mlv::plan
