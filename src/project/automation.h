#pragma once

#include "project/plan.h"
#include "write/publication.h"

// Plans and applies a project's tasks and schedules. A development target gets neither, since they have effects outside
// its lake.
namespace mlv::project {

/// Adds the changes and errors of tasks and schedules to a plan that already has those of the views.
void CompareAutomation(const Project& project, Plan& plan);

/// Adds the change of one task or schedule to the publication.
void StageAutomation(const Project& project, const Plan& plan, const Change& change, write::Publication& publication);

}  // namespace mlv::project
