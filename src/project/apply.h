#pragma once

#include <functional>
#include <optional>

#include "pipeline/steps.h"
#include "project/plan.h"

namespace mlv::project {

struct ApplyOptions {
  /// Whether to remove the objects that the project no longer declares.
  bool prunes = false;
  /// Called with the plan before anything is built. Optional.
  std::function<void(const Plan&)> planned;
  pipeline::Progress progress;
};

struct Applied {
  Plan plan;
  /// The run that built the changes. Empty if the plan has errors or no changes.
  std::optional<lake::RunResult> run;
};

/// Plans, builds what has changed, and publishes all of it or none. An apply waits for any other on the same lake.
Applied Apply(const Project& project, lake::Lake& lake, const ApplyOptions& options);

}  // namespace mlv::project
