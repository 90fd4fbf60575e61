#pragma once

#include "lake/fwd.h"
#include "lake/object_name.h"
#include "plan/plan.h"

namespace mlv::view {

/// Plans `rejected_rows(view)`: the sample of a failed refresh, and the rows that are dropped now. Its columns are
/// _status, _rules and _keys, and then the view's.
plan::PlanPtr PlanRejectedRows(lake::Catalog& catalog, const lake::ObjectName& view);

}  // namespace mlv::view
