#pragma once

#include <set>

#include "lake/object.h"
#include "plan/plan.h"

namespace mlv::view {

/// Returns the columns of the `kept` rows in their order, each under the name that it has in `part` now, and then the
/// new columns of `part`. Each records its origin, by which it is found again when its name changes. Throws kDataAtRisk
/// if it cannot be known which column a kept one has become.
Schema FollowKeptColumns(const lake::ObjectName& table, Schema kept, const plan::PlanPtr& part,
                         const std::set<plan::TablePtr>& streams);

/// Whether a kept column has recorded that it is an unchanged copy of this column of a table, which was read as a
/// stream or else whole.
bool IsCopyOf(const Field& kept, const plan::Table& table, const Field& column, bool is_stream);

}  // namespace mlv::view
