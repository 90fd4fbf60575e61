#pragma once

#include "engine/engine.h"
#include "refresh/refresh_plan.h"

// The clock as one more source of a view.
namespace mlv::refresh {

/// Whether the view's query or checks read a date or a time that is no longer that of its last refresh.
bool HasClockMoved(const RefreshPlan& plan);

/// Whether an increment can follow the clock. It can where only filters read it, as in a window of the last 30 days.
bool CanFollowClock(const view::BoundView& view, const engine::Engine& engine);

}  // namespace mlv::refresh
