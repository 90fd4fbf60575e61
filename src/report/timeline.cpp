#include "report/timeline.h"

#include <algorithm>

#include "base/calendar.h"

namespace mlv::report {
namespace {

constexpr int64_t kFewRuns = 60;
constexpr int64_t kMostRunsOfBurst = 500;
// A history shorter than one of these spans would be only a few points at the next coarser grain.
constexpr int64_t kLongestBurst = 20 * kMicrosPerMinute;
constexpr int64_t kLongestByMinute = 6 * kMicrosPerHour;
constexpr int64_t kLongestByHour = 2 * kMicrosPerDay;

}  // namespace

Timeline::Timeline(const PeriodReader& reader, const Period& period) {
  const std::vector<RunGroup> hours = reader.RunsByStep(period, kMicrosPerHour);
  int64_t runs = 0;
  for (const RunGroup& hour : hours) runs += hour.runs;
  if (runs == 0) return;
  const int64_t span = std::ranges::max(hours, {}, &RunGroup::last_micros).last_micros - hours.front().first_micros;
  if (runs <= (span < kLongestBurst ? kMostRunsOfBurst : kFewRuns)) {
    DivideByRun(reader.EachRun(period));
  } else if (span < kLongestByMinute) {
    DivideByTime(reader.RunsByStep(period, kMicrosPerMinute), Grain::kMinute, kMicrosPerMinute);
  } else if (span < kLongestByHour) {
    DivideByTime(hours, Grain::kHour, kMicrosPerHour);
  } else {
    DivideByTime(hours, Grain::kDay, kMicrosPerDay);
  }
}

size_t Timeline::StepOf(const runs::ViewEntry& entry) const {
  return grain_ == Grain::kRun ? run_numbers_.at(entry.run_id) : StepAt(entry.view.started_micros);
}

void Timeline::DivideByRun(const std::vector<RunGroup>& runs) {
  for (const RunGroup& run : runs) {
    run_numbers_.emplace(run.run_id, steps_.size());
    steps_.push_back({.micros = run.first_micros, .runs = run.runs, .successful_runs = run.successful_runs});
  }
}

void Timeline::DivideByTime(const std::vector<RunGroup>& groups, Grain grain, int64_t step_micros) {
  const int64_t first_micros = groups.front().first_micros;
  const int64_t last_micros = std::ranges::max(groups, {}, &RunGroup::last_micros).last_micros;
  grain_ = grain;
  step_micros_ = step_micros;
  const int64_t start = first_micros - FloorModulo(first_micros, step_micros_);
  for (int64_t micros = start; micros <= last_micros; micros += step_micros_) steps_.push_back({.micros = micros});
  for (const RunGroup& group : groups) {
    Step& step = steps_[StepAt(group.first_micros)];
    step.runs += group.runs;
    step.successful_runs += group.successful_runs;
  }
}

size_t Timeline::StepAt(int64_t micros) const {
  return static_cast<size_t>((micros - steps_.front().micros) / step_micros_);
}

}  // namespace mlv::report
