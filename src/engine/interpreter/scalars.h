#pragma once

#include <functional>

#include "engine/interpreter/calls.h"
#include "engine/interpreter/rows.h"

namespace mlv::engine::interpreter {

/// Computes expressions, a whole column at a time. It computes both sides of AND and every branch of CASE for all rows,
/// so it may raise an error that the query would not. That only leaves the query to DuckDB.
class Scalars {
 public:
  /// Gives a subquery's result for each of the rows. An IN subquery gives NULL where standard SQL does.
  using SubqueryRunner = std::function<Cells(const plan::Expression&, const Rows&)>;

  Scalars(Arena& arena, SubqueryRunner run_subquery) : arena_(arena), run_subquery_(std::move(run_subquery)) {}

  Cells Compute(const plan::ExpressionPtr& expression, const Rows& rows);
  Operands Compute(std::span<const plan::ExpressionPtr> expressions, const Rows& rows);
  /// Returns the positions of the rows for which the condition is TRUE.
  Positions Select(const plan::ExpressionPtr& condition, const Rows& rows);
  Rows Filter(const plan::ExpressionPtr& condition, const Rows& rows);
  /// Evaluates constant expressions into one column, with a row for each.
  Cells ComputeConstants(std::span<const plan::ExpressionPtr> constants, const DataType& type);

  Arena& arena() const { return arena_; }

 private:
  Cells ComputeCast(const plan::Expression& expression, const plan::Cast& cast, const Rows& rows);
  Cells ComputeCase(const plan::Expression& expression, const Rows& rows);
  Cells ComputeScalarCall(const plan::Expression& expression, const plan::Call& call, const Rows& rows);
  /// Returns a column that is TRUE where `test` equals `outcome`, and FALSE elsewhere, also where `test` is NULL.
  Cells HasOutcome(Cells test, bool outcome, size_t count);

  Arena& arena_;
  SubqueryRunner run_subquery_;
};

}  // namespace mlv::engine::interpreter
