#pragma once

#include "plan/binder/expression_binder.h"

namespace mlv::plan {

/// Adds the column of `window` or `session_window` to the rows, and drops the rows that are in no window. `keys` are
/// the keys of the GROUP BY, within which sessions are formed.
PlanPtr AddTimeWindow(PlanPtr rows, const TimeWindow& window, const Expressions& keys);

}  // namespace mlv::plan
