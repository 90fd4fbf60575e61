#pragma once

#include <string>

#include "base/json.h"
#include "project/plan.h"

// A plan for people and programs.
namespace mlv::project {

/// Such as "2 to add, 1 to rebuild, 5 unchanged", or "no changes".
std::string Summarize(const Plan& plan);

/// For a comment on a pull request. `target` may be empty.
std::string PlanMarkdown(const Plan& plan, const std::string& target);

Json PlanJson(const Plan& plan, const Target& target);

}  // namespace mlv::project
