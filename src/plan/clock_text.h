#pragma once

#include <string>

#include "plan/plan.h"

// Text that reads the clock when it is cast: a word such as 'today', and a time of day without a date.
namespace mlv::plan {

/// What the cast of such a constant to a date or timestamp means, in terms of current_date and current_timestamp. Null
/// for any other text, and for a column, in which Spark does not know the words.
ExpressionPtr CastClockText(const ExpressionPtr& text, const DataType& type, CastMode mode,
                            const std::string& time_zone);

/// Whether a column has a time of day without a date shows only once its rows are read. So each cast of text to
/// TIMESTAMP in a view first takes the date from the query's clock, and reports that to the engine::DayWatch of `key`.
PlanPtr WatchBareTimes(const PlanPtr& plan, const std::string& key);
/// The same for an expression without subqueries.
ExpressionPtr WatchBareTimes(const ExpressionPtr& expression, const std::string& key);

}  // namespace mlv::plan
