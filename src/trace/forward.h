#pragma once

#include <map>
#include <string>
#include <vector>

#include "trace/finder.h"

namespace mlv::trace {

/// Rows that got no further.
struct Stop {
  /// Such as "the filter total > 0".
  std::string cause;
  plan::PlanPtr rows;
};

struct Outcome {
  /// Those of the query's rows that came of the given ones. Null if there are none.
  plan::PlanPtr rows;
  std::vector<Stop> stops;
};

/// Follows some rows of a query's tables through the query.
Outcome FindOutcome(const plan::PlanPtr& query, const std::map<plan::TablePtr, plan::PlanPtr>& given, Finder& finder);

}  // namespace mlv::trace
