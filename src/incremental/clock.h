#pragma once

#include <cstdint>

#include "plan/plan.h"

// A query that reads the clock changes as time passes. Its old form is the query with the clock stopped.
namespace mlv::incremental {

/// Whether the expression calls current_date, current_timestamp or the like. The plans of its subqueries do not count.
bool ReadsClock(const plan::ExpressionPtr& expression);
bool NodeReadsClock(const plan::Plan& node);

/// Returns the expression with each call of the clock replaced by its value at `clock_micros`.
plan::ExpressionPtr WithClockAt(const plan::ExpressionPtr& expression, int64_t clock_micros);

/// Whether the clock is read only by the conditions of filters and inner joins, outside any subquery, lateral join or
/// recursion. The rules can follow a moving clock only through such a plan.
bool OnlyFiltersReadClock(const plan::PlanPtr& plan);

}  // namespace mlv::incremental
