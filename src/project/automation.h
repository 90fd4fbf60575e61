#pragma once

#include "project/plan.h"
#include "write/publication.h"

// The tasks and schedules of a project. A development target gets neither, since they act on the world.
namespace mlv::project {

/// Adds their changes and errors to a plan that has its views'.
void CompareAutomation(const Project& project, Plan& plan);

/// For a change of a task or a schedule.
void StageAutomation(const Project& project, const Plan& plan, const Change& change, write::Publication& publication);

}  // namespace mlv::project
