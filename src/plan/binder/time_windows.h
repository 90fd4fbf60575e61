#pragma once

#include "plan/binder/expression_binder.h"

namespace mlv::plan {

/// The rows with one more column, the window's. Those that are in no window are left out. `keys` are those of the
/// GROUP BY, within which sessions are formed.
PlanPtr AddTimeWindow(PlanPtr rows, const TimeWindow& window, const Expressions& keys);

}  // namespace mlv::plan
