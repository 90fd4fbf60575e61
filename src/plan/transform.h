#pragma once

#include <functional>
#include <map>
#include <set>

#include "plan/plan.h"

// Tools for rewrites. Each gives a new plan and leaves the old one as it is.
namespace mlv::plan {

/// Rebuilds the node over other inputs. If it passes its inputs' columns on, it passes on those of the new inputs.
PlanPtr WithInputs(const PlanPtr& node, std::vector<PlanPtr> inputs);

/// Rebuilds the node with `replace` applied to each of the expressions that ExpressionsOf lists.
PlanPtr WithExpressions(const PlanPtr& node, const std::function<ExpressionPtr(const ExpressionPtr&)>& replace);

/// Rebuilds plans from the leaves up, subqueries included. A node is rebuilt once, so what was shared stays shared, and
/// a part in which nothing is replaced stays the same object.
class PlanTransform {
 public:
  /// Returns the replacement for one node. `rebuilt` is `original` over its already transformed inputs and subqueries.
  using Rule = std::function<PlanPtr(const PlanPtr& original, const PlanPtr& rebuilt)>;

  explicit PlanTransform(Rule rule) : rule_(std::move(rule)) {}

  PlanPtr Apply(const PlanPtr& plan);
  /// Transforms the plans of the expression's subqueries.
  ExpressionPtr Apply(const ExpressionPtr& expression);

 private:
  Rule rule_;
  std::map<PlanPtr, PlanPtr> results_;
};

/// Replaces each scan of a table in `replacements` by the plan given for it, which must have the table's column types.
PlanPtr ReplaceTables(const PlanPtr& plan, const std::map<TablePtr, PlanPtr>& replacements);

/// Removes every column that UsedColumns does not list. The plan's rows stay the same.
PlanPtr PruneColumns(const PlanPtr& plan);

/// Replaces each reference to one of `columns` by the expression at the same position in `values`.
ExpressionPtr Substitute(const ExpressionPtr& expression, const Columns& columns, const Expressions& values);

/// The columns that an expression takes from outside itself, those in its subqueries included.
std::set<ColumnId> ColumnsIn(const ExpressionPtr& expression);
/// Whether every column that ColumnsIn finds in the expression is among `columns`.
bool IsOver(const ExpressionPtr& expression, const Columns& columns);

bool HasSubquery(const ExpressionPtr& expression);

/// Adds a FILTER condition to an aggregate call that has none.
ExpressionPtr WithFilter(const ExpressionPtr& call, ExpressionPtr condition);

/// Joins the terms with AND. Without any terms, the result is TRUE.
ExpressionPtr MakeConjunction(Expressions terms);

/// Whether the plan only filters and projects one table, so that reading it twice is as cheap as keeping its rows.
bool IsPlainRead(const PlanPtr& plan);

}  // namespace mlv::plan
