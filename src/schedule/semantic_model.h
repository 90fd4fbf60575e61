#pragma once

#include "lake/task.h"

// The built-in command that refreshes a semantic model of Power BI. The lake names the model, but only whoever runs
// `mlv` can choose the token and the host to which it is sent.
namespace mlv::schedule {

/// Returns whether the task names this command, and the operator has not defined another command of that name.
bool RefreshesSemanticModel(const lake::Task& task);

/// Throws kInvalidProperty unless the task's properties name a workspace and a model by their ids.
void CheckSemanticModel(const lake::Task& task);

/// Starts the refresh and waits until it has completed. Throws kNotAllowed, kTaskFailed or kCancelled.
void RefreshSemanticModel(const lake::Task& task);

}  // namespace mlv::schedule
