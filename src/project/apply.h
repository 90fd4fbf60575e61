#pragma once

#include <functional>
#include <optional>

#include "pipeline/steps.h"
#include "project/plan.h"

namespace mlv::project {

struct ApplyOptions {
  /// Without it, what the project no longer declares is kept.
  bool prunes = false;
  /// Called before anything is built. It may be empty.
  std::function<void(const Plan&)> planned;
  pipeline::Progress progress;
};

struct Applied {
  Plan plan;
  /// Empty if the plan has errors, or nothing to do.
  std::optional<lake::RunResult> run;
};

/// Plans, builds what has changed, and publishes all of it or none. Two applies to one lake take turns.
Applied Apply(const Project& project, lake::Lake& lake, const ApplyOptions& options);

}  // namespace mlv::project
