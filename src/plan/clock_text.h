#pragma once

#include <string>

#include "plan/plan.h"

// Handles text whose cast to a date or timestamp reads the clock: a word such as 'today', or a time without a date.
namespace mlv::plan {

/// Rewrites the cast of such a constant in terms of current_date and current_timestamp. Returns null for any other
/// text, and for a column, in which Spark does not recognise the words.
ExpressionPtr CastClockText(const ExpressionPtr& text, const DataType& type, CastMode mode,
                            const std::string& time_zone);

/// Makes each cast of text to TIMESTAMP complete a time without a date from the query's clock, and report that to the
/// engine::DayWatch of `key`. A view needs this, since only its rows show whether its result depends on the date.
PlanPtr WatchBareTimes(const PlanPtr& plan, const std::string& key);
/// Rewrites the casts of one expression in the same way. The expression must have no subqueries.
ExpressionPtr WatchBareTimes(const ExpressionPtr& expression, const std::string& key);

}  // namespace mlv::plan
