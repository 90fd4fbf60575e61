#include "report/timeline.h"

#include <algorithm>

#include "base/calendar.h"

namespace mlv::report {
namespace {

constexpr int64_t kFewRuns = 60;
/// Days would draw a history shorter than this as a point or two.
constexpr int64_t kLongestByHour = 2 * kMicrosPerDay;

}  // namespace

Timeline::Timeline(const PeriodReader& reader, const Period& period) {
  const std::vector<RunGroup> hours = reader.RunsByHour(period);
  int64_t runs = 0;
  for (const RunGroup& hour : hours) runs += hour.runs;
  if (runs > kFewRuns) {
    DivideByTime(hours);
  } else if (runs > 0) {
    DivideByRun(reader.EachRun(period));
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

void Timeline::DivideByTime(const std::vector<RunGroup>& hours) {
  const int64_t first_micros = hours.front().first_micros;
  const int64_t last_micros = std::ranges::max(hours, {}, &RunGroup::last_micros).last_micros;
  grain_ = last_micros - first_micros < kLongestByHour ? Grain::kHour : Grain::kDay;
  step_micros_ = grain_ == Grain::kHour ? kMicrosPerHour : kMicrosPerDay;
  const int64_t start = first_micros - FloorModulo(first_micros, step_micros_);
  for (int64_t micros = start; micros <= last_micros; micros += step_micros_) steps_.push_back({.micros = micros});
  for (const RunGroup& hour : hours) {
    Step& step = steps_[StepAt(hour.first_micros)];
    step.runs += hour.runs;
    step.successful_runs += hour.successful_runs;
  }
}

size_t Timeline::StepAt(int64_t micros) const {
  return static_cast<size_t>((micros - steps_.front().micros) / step_micros_);
}

}  // namespace mlv::report
