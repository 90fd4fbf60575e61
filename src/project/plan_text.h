#pragma once

#include <string>

#include "base/json.h"
#include "project/plan.h"

// Formats a plan as a summary line, as Markdown and as JSON.
namespace mlv::project {

/// Returns a line such as "2 to add, 1 to rebuild, 5 unchanged", or "no changes".
std::string Summarize(const Plan& plan);

/// Formats the plan for a comment on a pull request. `target` may be empty.
std::string PlanMarkdown(const Plan& plan, const std::string& target);

Json PlanJson(const Plan& plan, const Target& target);

}  // namespace mlv::project
