#pragma once

#include "lake/task.h"

// The built-in command that refreshes a semantic model of Power BI. The lake says which model. The token, and where it
// is sent, are up to whoever runs `mlv`.
namespace mlv::schedule {

/// Whether the task names this command, and the operator has given that name no other meaning.
bool RefreshesSemanticModel(const lake::Task& task);

/// Throws kInvalidProperty unless the task's properties name a workspace and a model by their ids.
void CheckSemanticModel(const lake::Task& task);

/// Returns when the refresh has completed. Throws kNotAllowed, kTaskFailed or kCancelled.
void RefreshSemanticModel(const lake::Task& task);

}  // namespace mlv::schedule
