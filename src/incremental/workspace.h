#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/thresholds.h"
#include "plan/plan.h"

namespace mlv::incremental {

/// Rows that were computed once, to be read several times.
struct HeldRows {
  /// A scan of the rows. It has the columns of the plan that was held, with the same ids.
  plan::PlanPtr plan;
  /// The number of rows. Unset in a workspace that runs nothing.
  std::optional<int64_t> count;
  /// Whether the rows are in memory, so that reading some of their columns unchanged needs no query.
  bool is_readable_locally = false;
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
  /// Runs a small query over held rows, and returns its result.
  virtual std::vector<Row> Read(const plan::PlanPtr& plan) = 0;
  /// Announces that the plan will be computed whole, for `cause` ("its LIMIT").
  virtual void ExpectFullPass(const plan::PlanPtr& plan, std::string_view cause) = 0;
  /// Returns the total number of rows in the plan's tables.
  virtual int64_t CountInputRows(const plan::PlanPtr& plan) = 0;
  /// Returns a lower bound on the plan's average number of rows for each value of the key, or 1 if nothing is known.
  virtual double CountRowsPerKey(const plan::PlanPtr& plan, const plan::Expressions& key) = 0;
  /// Measures the average number of rows for each value of the key, which costs a query.
  virtual double MeasureRowsPerKey(const plan::PlanPtr& plan, const plan::Expressions& key) = 0;
  virtual const Thresholds& thresholds() const = 0;
  /// Whether the same lookups are likely to come again, so that an index may pay. See plan::WantedKeys.
  virtual bool lookups_recur() const { return true; }
};

}  // namespace mlv::incremental
