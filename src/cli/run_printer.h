#pragma once

#include <cstddef>
#include <vector>

#include "base/json.h"
#include "cli/arguments.h"
#include "pipeline/steps.h"

namespace mlv::cli {

/// Returns a run as `--format json` shows it. Scripts depend on this shape: add keys, and never change one.
Json RunJson(const lake::RunResult& run);

/// Prints the result of each view, and then the problems and a closing line.
void ReportRun(const lake::RunResult& run, Format format);
/// Prints only the run's errors and warnings.
void ShowProblems(const lake::RunResult& run);

/// Keeps one line on the terminal that says how far the run is, and erases it at the end.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  pipeline::Progress Callbacks();

 private:
  void Draw() const;

  std::vector<lake::ObjectName> running_;
  size_t finished_ = 0;
  size_t total_ = 0;
};

}  // namespace mlv::cli
