#pragma once

#include <string>

#include "plan/plan.h"
#include "sql/flow.h"

namespace mlv::view {

/// The rows that all events so far make of the target of AUTO CDC or REPLACE USING. See view/history/events.h.
plan::PlanPtr PlanChangeTarget(const ast::Flow& flow, const plan::PlanPtr& events, bool has_truncates,
                               const plan::Settings& settings);

/// A text that is the same for two flows if they make the same target of the same events.
std::string DescribeChangeTarget(const ast::Flow& flow);

}  // namespace mlv::view
