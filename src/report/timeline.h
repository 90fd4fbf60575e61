#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "report/period_reader.h"
#include "report/report.h"

namespace mlv::report {

/// Divides a period's refreshes into the steps of a trend: a step for each run if there are few, and otherwise for each
/// minute, hour or day from the first refresh to the last.
class Timeline {
 public:
  Timeline(const PeriodReader& reader, const Period& period);

  Grain grain() const { return grain_; }
  /// How long a step lasts. If each step is a run, this is a single microsecond.
  int64_t step_micros() const { return step_micros_; }
  /// The steps, with their runs counted but their quality not yet filled in.
  const std::vector<Step>& steps() const { return steps_; }
  size_t StepOf(const runs::ViewEntry& entry) const;

 private:
  void DivideByRun(const std::vector<RunGroup>& runs);
  void DivideByTime(const std::vector<RunGroup>& groups, Grain grain, int64_t step_micros);
  size_t StepAt(int64_t micros) const;

  Grain grain_ = Grain::kRun;
  int64_t step_micros_ = 1;
  std::vector<Step> steps_;
  std::unordered_map<std::string, size_t> run_numbers_;
};

}  // namespace mlv::report
