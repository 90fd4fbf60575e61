#pragma once

#include <map>
#include <vector>

#include "plan/binder/computed_columns.h"
#include "plan/binder/scope.h"

namespace mlv::plan {

/// Replaces each map within a grouping key by the sorted array of its entries, so that equal maps fall into one group.
ExpressionPtr ComparableKey(const ExpressionPtr& key);

/// The GROUP BY of one query. It builds the Aggregate node, and rewrites expressions over the input to read that node.
class Grouping {
 public:
  /// `sets` holds indexes into `keys`, in which a key may repeat. `aggregates` may call grouping() and grouping_id().
  Grouping(const BoundRelation& input, const Expressions& keys, const std::vector<std::vector<size_t>>& sets,
           const ComputedColumns& aggregates, const std::map<ExpressionPtr, Position>& positions);

  const PlanPtr& plan() const { return plan_; }

  /// Rewrites an expression over the input as one over plan(). Throws kMissingAggregation if it reads an input column
  /// outside any grouping key.
  ExpressionPtr Lift(const ExpressionPtr& expression) const;

 private:
  size_t AddKey(const ExpressionPtr& key);
  ExpressionPtr GroupingValue(const Expression& call, const Columns& flags) const;
  void RequireGrouped(ColumnId column, const ExpressionPtr& mention) const;

  const BoundRelation& input_;
  const std::map<ExpressionPtr, Position>& positions_;
  ComputedColumns keys_;
  /// Each key that contains a map, paired with the expression that rebuilds it from the columns of plan().
  std::vector<std::pair<ExpressionPtr, ExpressionPtr>> keys_with_maps_;
  PlanPtr plan_;
};

}  // namespace mlv::plan
