#pragma once

#include <cstdint>

#include "plan/plan.h"

// A query that reads the clock changes as time passes. Its old form is the query with the clock stopped.
namespace mlv::incremental {

/// Whether the expression calls current_date or one of its kin. The plans of its subqueries do not count.
bool ReadsClock(const plan::ExpressionPtr& expression);

/// The expression as it was at an instant.
plan::ExpressionPtr WithClockAt(const plan::ExpressionPtr& expression, int64_t clock_micros);

/// Whether the clock is read only by the conditions of filters and inner joins, and by none within a subquery, a
/// lateral join or a recursion. The rules follow the clock through no other plan.
bool OnlyFiltersReadClock(const plan::PlanPtr& plan);

}  // namespace mlv::incremental
