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
  /// Returns nothing for any other node.
  static std::optional<RunningTotals> Of(const plan::PlanPtr& node);

  const plan::Expressions& partition_keys() const { return partition_keys_; }
  /// The totals of whole partitions.
  const SplitAggregate& totals() const { return totals_; }

  struct Tail {
    Keys partitions;
    /// The old rows, held.
    plan::PlanPtr rows;
  };
  /// The partitions that a change touches, from its first row on. Returns nothing if that is not known to leave any
  /// out.
  std::optional<Tail> FindTail(Derivation& derivation) const;

  /// `stored` are the partial results of the totals, as they were.
  Change ChangeOf(const Tail& tail, const plan::PlanPtr& stored, Derivation& derivation) const;

 private:
  /// The window's rows for a tail. `head` has the partial results of the rows before it.
  plan::PlanPtr Evaluate(const plan::PlanPtr& tail, const plan::PlanPtr& head) const;
  /// The result of one of the window's calls, from those that this adds to `calls` and their `columns`.
  plan::ExpressionPtr Continue(const plan::ExpressionPtr& call, plan::Expressions& calls, plan::Columns& columns) const;

  plan::PlanPtr node_;
  plan::Expressions partition_keys_;
  plan::ExpressionPtr first_key_;
  bool has_nulls_first_ = true;
  SplitAggregate totals_;
};

}  // namespace mlv::incremental
