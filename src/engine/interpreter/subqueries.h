#pragma once

#include <functional>
#include <unordered_set>

#include "engine/interpreter/scalars.h"
#include "plan/plan.h"

namespace mlv::engine::interpreter {

/// Computes a subquery for all of its outer rows at once. A correlated one is joined with them, so it may have only
/// filters, projections and totals above the parts that stand alone.
class Subqueries {
 public:
  /// Gives the rows of a plan that refers to no outer row.
  using PlanRunner = std::function<Rows(const plan::PlanPtr&)>;

  Subqueries(Scalars& scalars, const std::unordered_set<plan::ColumnId>& used, PlanRunner run)
      : scalars_(scalars), used_(used), run_(std::move(run)) {}

  /// See Scalars::SubqueryRunner.
  Cells Compute(const plan::Expression& expression, const Rows& outer);

 private:
  /// For each outer row, its only row among those of the subquery, or duck::kNoRow. Where `takes_any`, it may have
  /// more.
  struct Matches {
    Rows rows;
    Positions of_outer_rows;
  };
  Matches Match(const plan::PlanPtr& subquery, const Rows& outer, bool takes_any);
  /// The node's rows for each outer row, beside that row's columns.
  Rows Correlate(const plan::PlanPtr& node, const Rows& outer);

  Scalars& scalars_;
  const std::unordered_set<plan::ColumnId>& used_;
  PlanRunner run_;
};

}  // namespace mlv::engine::interpreter
