#pragma once

#include <map>
#include <string>
#include <vector>

#include "trace/finder.h"

namespace mlv::trace {

/// Traced rows that a part of the query kept out of its result.
struct Stop {
  /// What stopped the rows, such as "the filter total > 0".
  std::string cause;
  plan::PlanPtr rows;
};

struct Outcome {
  /// The query's rows that were derived from the given rows, or null if there are none.
  plan::PlanPtr rows;
  std::vector<Stop> stops;
};

/// Follows some rows of a query's tables through the query.
Outcome FindOutcome(const plan::PlanPtr& query, const std::map<plan::TablePtr, plan::PlanPtr>& given, Finder& finder);

}  // namespace mlv::trace
