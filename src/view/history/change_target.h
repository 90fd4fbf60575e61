#pragma once

#include <string>

#include "plan/plan.h"
#include "sql/flow.h"

namespace mlv::view {

/// Plans the rows of the target of AUTO CDC or REPLACE USING, from all events so far. See view/history/events.h.
plan::PlanPtr PlanChangeTarget(const ast::Flow& flow, const plan::PlanPtr& events, bool has_truncates,
                               const plan::Settings& settings);

/// Returns a text that is equal for two flows if they make the same target from the same events.
std::string DescribeChangeTarget(const ast::Flow& flow);

}  // namespace mlv::view
