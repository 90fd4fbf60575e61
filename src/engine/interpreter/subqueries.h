#pragma once

#include <functional>
#include <unordered_set>

#include "engine/interpreter/scalars.h"
#include "plan/plan.h"

namespace mlv::engine::interpreter {

/// Computes a subquery for all of its outer rows at once. A correlated one is joined with them, so it may have only
/// filters, projections and aggregates without keys above its uncorrelated parts.
class Subqueries {
 public:
  /// Gives the rows of a plan that refers to no outer row.
  using PlanRunner = std::function<Rows(const plan::PlanPtr&)>;

  Subqueries(Scalars& scalars, const std::unordered_set<plan::ColumnId>& used, PlanRunner run)
      : scalars_(scalars), used_(used), run_(std::move(run)) {}

  /// See Scalars::SubqueryRunner.
  Cells Compute(const plan::Expression& expression, const Rows& outer);

 private:
  /// A subquery's rows, and for each outer row the position of its match among them, or duck::kNoRow. Match declines if
  /// an outer row has several matches, unless it `takes_any`.
  struct Matches {
    Rows rows;
    Positions of_outer_rows;
  };
  Matches Match(const plan::PlanPtr& subquery, const Rows& outer, bool takes_any);
  /// Evaluates the node for every outer row. Each row of the result also has the columns of its outer row.
  Rows Correlate(const plan::PlanPtr& node, const Rows& outer);

  Scalars& scalars_;
  const std::unordered_set<plan::ColumnId>& used_;
  PlanRunner run_;
};

}  // namespace mlv::engine::interpreter
