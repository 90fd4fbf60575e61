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

/// Whether the whole query treats each row of the streams separately, and so can run batch by batch.
bool RunsByBatch(const plan::PlanPtr& query, const std::set<plan::TablePtr>& streams);

/// Takes a name and a part of a query, whose columns have distinct names. Returns all the rows that the part has ever
/// given, with at least its columns and kBatchColumn.
using KeepPart = std::function<plan::PlanPtr(const std::string& name, const plan::PlanPtr& part)>;

/// Returns the query with each largest part that can run batch by batch replaced by what `keep` returns for it.
plan::PlanPtr SplitAtStreams(const plan::PlanPtr& query, const std::set<plan::TablePtr>& streams, const KeepPart& keep);

}  // namespace mlv::view
