#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "plan/catalog.h"
#include "plan/plan.h"

namespace mlv::plan {

/// The plain views within one query. Each use of a view gets a plan of its own, so that its filters reach its own
/// scans. But where each view reads the one before twice, the plans would double at every level. So a view that is made
/// of many others is bound once, and then shared like a common table.
class InlinedViews {
 public:
  /// The plan for one use of the view. `bind` binds the view's query.
  PlanPtr PlanOf(const InlineView& view, const std::function<PlanPtr()>& bind);
  /// Each call of a function is bound anew, so this throws kLimitExceeded where their number runs away.
  void CountCall();

 private:
  std::map<std::pair<std::vector<std::string>, std::string>, PlanPtr> shared_;
  int views_bound_ = 0;
  int calls_bound_ = 0;
};

/// As in Spark, a plain view keeps the columns that `*` meant when it was made. This picks those `names` from the plan
/// of its query, or all if there are none.
PlanPtr KeepQueryColumns(const PlanPtr& query, const std::vector<std::string>& names);

}  // namespace mlv::plan
