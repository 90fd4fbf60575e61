#pragma once

#include <map>
#include <vector>

#include "plan/binder/computed_columns.h"
#include "plan/binder/scope.h"

namespace mlv::plan {

/// The value with each map in it as its sorted entries, by which equal maps fall into one group.
ExpressionPtr ComparableKey(const ExpressionPtr& key);

/// The GROUP BY of one query: builds its Aggregate, and moves expressions from the input's rows to the groups.
class Grouping {
 public:
  /// `sets` index `keys`, which may repeat. `aggregates` may hold calls of grouping() and grouping_id().
  Grouping(const BoundRelation& input, const Expressions& keys, const std::vector<std::vector<size_t>>& sets,
           const ComputedColumns& aggregates, const std::map<ExpressionPtr, Position>& positions);

  const PlanPtr& plan() const { return plan_; }

  /// The same value over plan(). Throws kMissingAggregation for an input column that is not within a key.
  ExpressionPtr Lift(const ExpressionPtr& expression) const;

 private:
  size_t AddKey(const ExpressionPtr& key);
  ExpressionPtr GroupingValue(const Expression& call, const Columns& flags) const;
  void RequireGrouped(ColumnId column, const ExpressionPtr& mention) const;

  const BoundRelation& input_;
  const std::map<ExpressionPtr, Position>& positions_;
  ComputedColumns keys_;
  /// Each key that has a map, and the same value over plan().
  std::vector<std::pair<ExpressionPtr, ExpressionPtr>> keys_with_maps_;
  PlanPtr plan_;
};

}  // namespace mlv::plan
