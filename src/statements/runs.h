#pragma once

#include "pipeline/run.h"

namespace mlv::statements {

/// As refresh::Run, and also carries out the tasks that are chosen.
lake::RunResult RunWithTasks(lake::Lake& lake, const pipeline::RunRequest& request, pipeline::RunOptions options);

/// Tells the lake's webhooks of a run. What cannot be sent becomes one of its warnings.
void TellOfRun(lake::Lake& lake, lake::RunResult& run);

}  // namespace mlv::statements
