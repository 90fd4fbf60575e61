#pragma once

#include "engine/fwd.h"
#include "refresh/refresh_plan.h"

// Treats the clock as one more source of a view, which can change between refreshes.
namespace mlv::refresh {

/// Whether the view's query or checks read the current date or time, and that value has moved since the last refresh.
bool HasClockMoved(const RefreshPlan& plan);

/// Whether an increment can handle a moved clock. That is so if only filters read it, as in "the last 30 days".
bool CanFollowClock(const view::BoundView& view);

}  // namespace mlv::refresh
