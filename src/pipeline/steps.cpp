#include "pipeline/steps.h"

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/error_code.h"

namespace mlv::pipeline {
namespace {

// Each view's query uses every core already. A few at once fill the gaps while one waits for the disk; more would
// only compete for memory.
constexpr size_t kViewsAtOnce = 4;

struct Step {
  lake::ObjectName name;
  std::vector<size_t> dependants;
  size_t waiting_for = 0;
  /// Set once a step upstream has failed: the position of that step.
  std::optional<size_t> blocked_by;
};

lake::ViewResult SkippedFor(const lake::ObjectName& name, const lake::ViewResult& failed) {
  const std::string reason =
      fmt::format("the upstream {} {} failed", failed.is_task ? "task" : "view", failed.name.ToString());
  return {.name = name,
          .status = lake::Status::kSkipped,
          .reason = reason,
          .started_micros = NowMicros(),
          .message = "An upstream view failed, so this one was skipped.",
          .error = Error(ErrorCode::kUpstreamFailed, reason)};
}

lake::ViewResult CancelledBeforeStart(const lake::ObjectName& name) {
  lake::ViewResult result{.name = name, .reason = "the run was cancelled", .started_micros = NowMicros()};
  result.MarkFailed(Error(ErrorCode::kCancelled, result.reason));
  return result;
}

std::vector<Step> MakeSteps(const lake::Graph& graph, const std::vector<lake::ObjectName>& order) {
  std::vector<Step> steps;
  std::map<lake::ObjectName, size_t> positions;
  for (const lake::ObjectName& name : order) {
    Step step{.name = name};
    for (const lake::ObjectName& source : graph.Inputs(name)) {
      const auto position = positions.find(source);
      if (position == positions.end()) continue;
      steps[position->second].dependants.push_back(steps.size());
      ++step.waiting_for;
    }
    positions[name] = steps.size();
    steps.push_back(std::move(step));
  }
  return steps;
}

class StepPool {
 public:
  StepPool(std::vector<Step> steps, Progress progress, StepWork work)
      : steps_(std::move(steps)),
        progress_(std::move(progress)),
        work_(std::move(work)),
        results_(steps_.size()),
        unfinished_(steps_.size()) {
    for (size_t index = 0; index < steps_.size(); ++index) {
      if (steps_[index].waiting_for == 0) ready_.insert(index);
    }
  }

  std::vector<lake::ViewResult> RunAll() {
    std::vector<std::jthread> workers;
    while (workers.size() + 1 < std::min(kViewsAtOnce, steps_.size())) {
      workers.emplace_back([this, cancellation = CurrentCancellation()] {
        const CancellationScope scope(cancellation);
        TakeSteps();
      });
    }
    TakeSteps();
    workers.clear();
    return std::move(results_);
  }

 private:
  void TakeSteps() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return !ready_.empty() || unfinished_ == 0; });
      if (ready_.empty()) return;
      const size_t index = ready_.extract(ready_.begin()).value();
      const Step& step = steps_[index];
      if (step.blocked_by || is_cancelled_) {
        Finish(index,
               step.blocked_by ? SkippedFor(step.name, results_[*step.blocked_by]) : CancelledBeforeStart(step.name));
        continue;
      }
      if (progress_.view_started) progress_.view_started(step.name);
      lock.unlock();
      lake::ViewResult result = work_(step.name);
      lock.lock();
      Finish(index, std::move(result));
    }
  }

  void Finish(size_t index, lake::ViewResult result) {
    const std::optional<size_t> blocker = result.status == lake::Status::kFailed ? index : steps_[index].blocked_by;
    is_cancelled_ = is_cancelled_ || result.status == lake::Status::kCancelled;
    for (const size_t dependant : steps_[index].dependants) {
      if (!steps_[dependant].blocked_by) steps_[dependant].blocked_by = blocker;
      if (--steps_[dependant].waiting_for == 0) ready_.insert(dependant);
    }
    if (progress_.view_finished) progress_.view_finished(result);
    results_[index] = std::move(result);
    --unfinished_;
    changed_.notify_all();
  }

  std::vector<Step> steps_;
  Progress progress_;
  StepWork work_;
  std::vector<lake::ViewResult> results_;
  size_t unfinished_;
  std::set<size_t> ready_;
  bool is_cancelled_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace

Progress AlsoReportingTo(runs::LiveRun& run, const Progress& progress) {
  return {.view_started =
              [&](const lake::ObjectName& view) {
                if (!view.is_attached()) run.NoteStart(view);
                if (progress.view_started) progress.view_started(view);
              },
          .view_finished =
              [&](const lake::ViewResult& view) {
                if (!view.name.is_attached()) run.NoteEnd(view);
                if (progress.view_finished) progress.view_finished(view);
              }};
}

std::vector<lake::ViewResult> RunSteps(const lake::Graph& graph, const std::vector<lake::ObjectName>& order,
                                       const Progress& progress, const StepWork& work) {
  return StepPool(MakeSteps(graph, order), progress, work).RunAll();
}

}  // namespace mlv::pipeline
