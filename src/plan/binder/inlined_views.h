#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "plan/catalog.h"
#include "plan/plan.h"

namespace mlv::plan {

/// Tracks the plain views and functions that are inlined into one query. Each use of a view gets a plan of its own, so
/// that its filters reach its own scans. But where each view reads the one before twice, the plans would double at
/// every level. So a view that is made of many others is bound once, and then shared like a common table.
class InlinedViews {
 public:
  /// Returns the plan for one use of the view. It calls `bind` to bind the view's query, unless a shared plan exists.
  PlanPtr PlanOf(const InlineView& view, const std::function<PlanPtr()>& bind);
  /// Counts a call of a user-defined function. Each call is bound anew, so too many of them throw kLimitExceeded.
  void CountCall();

 private:
  std::map<std::pair<std::vector<std::string>, std::string>, PlanPtr> shared_;
  int views_bound_ = 0;
  int calls_bound_ = 0;
};

/// Selects the columns called `names` from the plan of a plain view's query, or all columns if `names` is empty. As in
/// Spark, a plain view thus keeps the columns that `*` meant when it was created.
PlanPtr KeepQueryColumns(const PlanPtr& query, const std::vector<std::string>& names);

}  // namespace mlv::plan
