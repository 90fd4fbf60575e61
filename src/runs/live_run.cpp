#include "runs/live_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/append.h"
#include "lake/lake.h"
#include "lake/run_watcher.h"
#include "runs/journal.h"
#include "runs/ledger.h"

namespace mlv::runs {
namespace {

// Steps start roughly in their order. A live run keeps the waiting ones last first, so that one of ten thousand is
// found and taken out at once.
RunProgress WithWaitingReversed(RunProgress progress) {
  std::ranges::reverse(progress.waiting);
  return progress;
}

void StopWaiting(std::vector<lake::ObjectName>& waiting, const lake::ObjectName& step) {
  const auto found = std::find(waiting.rbegin(), waiting.rend(), step);
  if (found != waiting.rend()) waiting.erase(std::prev(found.base()));
}

}  // namespace

lake::Status StatusOfRun(const std::vector<lake::ViewResult>& views) {
  const auto any = [&](lake::Status status) {
    return std::ranges::find(views, status, &lake::ViewResult::status) != views.end();
  };
  if (any(lake::Status::kCancelled)) return lake::Status::kCancelled;
  // What made it skip a view may have failed in another lake.
  return any(lake::Status::kFailed) || any(lake::Status::kSkipped) ? lake::Status::kFailed : lake::Status::kCompleted;
}

LiveRun::LiveRun(RunContext& context, lake::Lake& lake, Registration registration, std::vector<lake::ObjectName> steps)
    : context_(&context),
      lake_(&lake),
      registration_(std::move(registration)),
      progress_(WithWaitingReversed({.waiting = std::move(steps)})) {
  if (lake.watcher()) lake.watcher()->RunStarted(lake, run_);
  sync_thread_ = std::jthread([this](const std::stop_token& stop) { SyncWithMarker(stop); });
}

void LiveRun::NoteRestart(const std::vector<lake::ObjectName>& steps) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(progress_.run.views, [&](const lake::ViewResult& ended) {
    const bool starts_again = std::ranges::count(steps, ended.name) > 0;
    if (starts_again) progress_.waiting.insert(progress_.waiting.begin(), ended.name);
    return starts_again;
  });
  has_changed_ = true;
}

void LiveRun::NoteStart(const lake::ObjectName& step) {
  const std::scoped_lock lock(mutex_);
  StopWaiting(progress_.waiting, step);
  progress_.running.emplace_back(step, NowMicros());
  has_changed_ = true;
  if (lake_->watcher()) lake_->watcher()->StepStarted(*lake_, run_, step);
}

void LiveRun::NoteEnd(const lake::ViewResult& step) {
  const std::scoped_lock lock(mutex_);
  if (std::erase_if(progress_.running, [&](const auto& running) { return running.first == step.name; }) == 0)
    StopWaiting(progress_.waiting, step.name);
  progress_.run.views.push_back(step);
  has_changed_ = true;
}

void LiveRun::Publish() {
  const std::scoped_lock lock(mutex_);
  registration_.marker.WriteProgress(WithWaitingReversed(progress_));
}

// Writes the progress and looks for a request to cancel, after each pause. A run shorter than one pause writes nothing.
void LiveRun::SyncWithMarker(const std::stop_token& stop) {
  const std::chrono::milliseconds pause(lake_->root().IsLocal() ? 250 : 1000);
  std::condition_variable_any stopped;
  size_t pauses = 0;
  std::unique_lock lock(mutex_);
  while (!stopped.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); })) {
    // The progress of very many steps takes long to write, so it is written less often.
    constexpr size_t kStepsPerPause = 1000;
    const bool is_due = ++pauses * kStepsPerPause >= progress_.waiting.size() + progress_.run.views.size();
    if (is_due) pauses = 0;
    const std::optional<RunProgress> latest =
        is_due && std::exchange(has_changed_, false) ? std::optional(WithWaitingReversed(progress_)) : std::nullopt;
    lock.unlock();
    try {
      if (registration_.marker.cancel_file().Exists()) context_->Cancel();
      if (latest) registration_.marker.WriteProgress(*latest);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the run matters more than its progress file
    }
    lock.lock();
  }
}

lake::RunResult LiveRun::Finish(std::vector<lake::ViewResult> views) {
  sync_thread_ = {};
  run_.views = std::move(views);
  run_.status = StatusOfRun(run_.views);
  run_.duration_ms = context_->ElapsedMillis();
  // The watcher comes first, so that the ledger has its warnings too.
  if (lake_->watcher()) Append(run_.warnings, lake_->watcher()->RunEnded(*lake_, run_));
  try {
    if (IsRoutine(run_)) {
      AddToJournal(*lake_, run_);
    } else {
      Append(run_.warnings, AppendRuns(*lake_, {&run_, 1}));
    }
    run_.is_recorded = true;
    registration_.Withdraw(*lake_);
  } catch (const Error& error) {
    run_.warnings.push_back(fmt::format("the run could not be entered in the ledger: {}", error.what()));
  }
  return std::move(run_);
}

void LiveRun::Discard() {
  sync_thread_ = {};
  run_.status = lake::Status::kCancelled;
  run_.duration_ms = context_->ElapsedMillis();
  if (lake_->watcher()) lake_->watcher()->RunEnded(*lake_, run_);
  registration_.Withdraw(*lake_);
}

}  // namespace mlv::runs
