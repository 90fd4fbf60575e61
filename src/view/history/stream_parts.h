#pragma once

#include <functional>
#include <set>
#include <string>

#include "plan/plan.h"

// A query over streams has a lower part that treats each of their rows by itself, and so can run on one batch after
// another. Whatever stands above, such as an aggregate, must see all the rows that this part has ever given.
namespace mlv::view {

/// The number of the batch in which a kept row came.
inline constexpr const char* kBatchColumn = "__mlv_batch";

/// Whether the whole query is such a lower part.
bool RunsByBatch(const plan::PlanPtr& query, const std::set<plan::TablePtr>& streams);

/// Takes a part, whose columns have distinct names, and a name for it. Gives all the rows that it has ever given, under
/// at least those columns and kBatchColumn.
using KeepPart = std::function<plan::PlanPtr(const std::string& name, const plan::PlanPtr& part)>;

/// The query with each of its largest such parts replaced by what `keep` gives.
plan::PlanPtr SplitAtStreams(const plan::PlanPtr& query, const std::set<plan::TablePtr>& streams, const KeepPart& keep);

}  // namespace mlv::view
