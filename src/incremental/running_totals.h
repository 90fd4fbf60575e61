#pragma once

#include <optional>

#include "incremental/derivation.h"
#include "incremental/partial_aggregates.h"

namespace mlv::incremental {

/// A window whose calls add up or count the rows from the start of their partition. A change cannot alter the rows that
/// sort before it. So only the tail of a partition is computed again, on top of the totals of the rows before the tail,
/// which are the stored totals of the partition less those of the tail.
class RunningTotals {
 public:
  /// Returns nothing if the node is not such a window.
  static std::optional<RunningTotals> Of(const plan::PlanPtr& node);

  const plan::Expressions& partition_keys() const { return partition_keys_; }
  /// The aggregate that gives the totals of whole partitions.
  const SplitAggregate& totals() const { return totals_; }

  struct Tail {
    Keys partitions;
    /// The old input rows of the tail, held.
    plan::PlanPtr rows;
  };
  /// Finds the partitions that the change touches, from its first row in sort order onward. Returns nothing if there is
  /// no change, or if no earlier rows can be left out.
  std::optional<Tail> FindTail(Derivation& derivation) const;

  /// Returns the window's change. `stored` are the partial results of the totals before the change.
  Change ChangeOf(const Tail& tail, const plan::PlanPtr& stored, Derivation& derivation) const;

 private:
  /// Returns the window's rows for a tail. `head` has the partial results of the rows before the tail.
  plan::PlanPtr Evaluate(const plan::PlanPtr& tail, const plan::PlanPtr& head) const;
  /// Returns the result of one of the window's calls, as the head's total plus the running total within the tail. It
  /// adds the window calls that this needs to `calls`, and their columns to `columns`.
  plan::ExpressionPtr Continue(const plan::ExpressionPtr& call, plan::Expressions& calls, plan::Columns& columns) const;

  plan::PlanPtr node_;
  plan::Expressions partition_keys_;
  plan::ExpressionPtr first_key_;
  bool has_nulls_first_ = true;
  SplitAggregate totals_;
};

}  // namespace mlv::incremental
