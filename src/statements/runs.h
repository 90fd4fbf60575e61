#pragma once

#include "pipeline/run.h"

namespace mlv::statements {

/// Like pipeline::Run, but also able to execute the selected tasks.
lake::RunResult RunWithTasks(lake::Lake& lake, const pipeline::RunRequest& request, pipeline::RunOptions options);

/// Notifies the lake's webhooks of a run. A failure to send becomes one of the run's warnings.
void NotifyWebhooks(lake::Lake& lake, lake::RunResult& run);

}  // namespace mlv::statements
