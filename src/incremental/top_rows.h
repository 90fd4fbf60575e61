#pragma once

#include <cstdint>
#include <optional>

#include "incremental/change.h"
#include "incremental/workspace.h"
#include "plan/plan.h"

namespace mlv::incremental {

/// The state of an ORDER BY with a LIMIT: exactly the input rows that sort before some bound, which are a few more than
/// the limit takes. The bound is kept as one more row, with a flag. Without such a row, the state is the whole input.
class TopRows {
 public:
  /// Returns nothing unless the node is a small LIMIT directly over a sort.
  static std::optional<TopRows> Of(const plan::PlanPtr& node, Workspace& workspace);

  const plan::PlanPtr& input() const { return sort_->inputs[0]; }
  /// The columns of the state: those of the input, and then the flag.
  plan::Columns columns() const;
  /// Returns the limit's rows, computed from the state.
  plan::PlanPtr Results(const plan::PlanPtr& state) const;

  /// Computes the state from the input. Returns null if so many rows tie that too few sort before any bound.
  plan::PlanPtr Build() const { return Cut(input()); }
  /// Returns the state after a net change of the input: `state` itself if the whole change lies beyond the bound, or
  /// null if too few rows are left before the bound.
  plan::PlanPtr Advance(const plan::PlanPtr& state, const Change& change) const;

 private:
  TopRows(const plan::PlanPtr& limit, int64_t needed, Workspace& workspace);

  plan::PlanPtr Flagged(const plan::PlanPtr& rows, bool is_bound) const;
  plan::PlanPtr RowsOf(const plan::PlanPtr& state, bool is_bound) const;
  plan::PlanPtr Before(const plan::PlanPtr& rows, const plan::PlanPtr& bound) const;
  HeldRows HoldState(const plan::PlanPtr& rows, const plan::PlanPtr& bound) const;
  plan::PlanPtr Cut(const plan::PlanPtr& rows) const;

  plan::PlanPtr limit_;
  plan::PlanPtr sort_;
  plan::Column flag_ = plan::NewColumn("is_bound", TypeId::kBoolean);
  /// How many rows the limit skips or takes, and how many a new state has.
  int64_t needed_;
  int64_t kept_;
  Workspace* workspace_;
};

}  // namespace mlv::incremental
