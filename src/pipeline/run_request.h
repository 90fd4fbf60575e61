#pragma once

#include <string>
#include <vector>

#include "lake/run.h"
#include "refresh/mode.h"

namespace mlv::pipeline {

/// What is asked of a run, whether by the command line, the API or the scheduler.
struct RunRequest {
  /// The patterns that choose the steps; see lake::SelectSteps. If there are none, all steps run.
  std::vector<std::string> selectors;
  refresh::Mode mode = refresh::Mode::kAutomatic;
  lake::RunOrigin origin;
  /// Whether to add all that is upstream of the chosen steps, also in the lakes that are attached as writable.
  bool with_upstream_lakes = false;
};

}  // namespace mlv::pipeline
