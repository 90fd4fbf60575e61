#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/thresholds.h"
#include "plan/plan.h"

namespace mlv::incremental {

/// Rows that were computed once, to be read several times.
struct HeldRows {
  /// Has the columns of the plan that was held, with their ids.
  plan::PlanPtr plan;
  /// Empty in a workspace that runs nothing.
  std::optional<int64_t> count;
  /// Whether reading some of the columns as they are takes no query.
  bool is_at_hand = false;
};

/// Where a change plan is worked out. The rules run parts of the plan as they build it, because what those parts hold
/// decides the rest: an empty change ends a branch, and the keys of a small one say which files to read.
///
/// Any call may throw, to give up once a rebuild would be cheaper.
class Workspace {
 public:
  virtual ~Workspace() = default;

  /// Computes the rows now. Rows that are held already stay where they are.
  virtual HeldRows Hold(const plan::PlanPtr& plan) = 0;
  /// The result of a small query over held rows.
  virtual std::vector<Row> Read(const plan::PlanPtr& plan) = 0;
  /// Announces that the plan will be computed whole, for `cause` ("its LIMIT").
  virtual void ExpectFullPass(const plan::PlanPtr& plan, std::string_view cause) = 0;
  /// How many rows the plan's tables have together.
  virtual int64_t CountInputRows(const plan::PlanPtr& plan) = 0;
  /// The fewest rows that the plan is known to have, on average, for each value of the key. 1 if nothing is known.
  virtual double CountRowsPerKey(const plan::PlanPtr& plan, const plan::Expressions& key) = 0;
  /// The same from the rows themselves, which costs a query.
  virtual double MeasureRowsPerKey(const plan::PlanPtr& plan, const plan::Expressions& key) = 0;
  virtual const Thresholds& thresholds() const = 0;
  /// See plan::WantedKeys.
  virtual bool lookups_recur() const { return true; }
};

}  // namespace mlv::incremental
