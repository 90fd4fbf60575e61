#include "lake/live_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/append.h"
#include "base/uuid.h"
#include "lake/documents.h"
#include "lake/layout.h"
#include "lake/ledger.h"
#include "lake/run_watcher.h"

namespace mlv::lake {

Status StatusOfRun(const std::vector<ViewResult>& views) {
  const auto any = [&](Status status) { return std::ranges::find(views, status, &ViewResult::status) != views.end(); };
  if (any(Status::kCancelled)) return Status::kCancelled;
  // What made it skip a view may have failed in another lake.
  return any(Status::kFailed) || any(Status::kSkipped) ? Status::kFailed : Status::kCompleted;
}

LiveRun::LiveRun(Lake& lake, const RunOrigin& origin, std::vector<ObjectName> steps)
    : lake_(&lake),
      run_{.run_id = origin.run_id.empty() ? NewUuid() : origin.run_id,
           .trigger = origin.trigger,
           .schedule = origin.schedule,
           .is_atomic = origin.is_atomic,
           .git_commit = origin.git_commit.value_or(GitCommitFile(lake.root()).Read().value_or("")),
           .started_micros = NowMicros()},
      marker_(lake, run_),
      progress_{.waiting = std::move(steps)} {
  const auto markers = LockMarkers(lake);
  try {
    EnterDeadRuns(lake);
  } catch (const Error& error) {
    run_.warnings.push_back(fmt::format("an interrupted run could not be entered in the ledger: {}", error.what()));
  }
  lock_ = marker_.file().Acquire();
  if (lake.watcher()) lake.watcher()->RunStarted(lake, run_);
  messenger_ = std::jthread([this](const std::stop_token& stop) { KeepInTouch(stop); });
}

void LiveRun::NoteRestart(const std::vector<ObjectName>& steps) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(progress_.run.views, [&](const ViewResult& ended) {
    const bool starts_again = std::ranges::count(steps, ended.name) > 0;
    if (starts_again) progress_.waiting.push_back(ended.name);
    return starts_again;
  });
  has_news_ = true;
}

void LiveRun::NoteStart(const ObjectName& step) {
  const std::scoped_lock lock(mutex_);
  std::erase(progress_.waiting, step);
  progress_.running.emplace_back(step, NowMicros());
  has_news_ = true;
  if (lake_->watcher()) lake_->watcher()->StepStarted(*lake_, run_, step);
}

void LiveRun::NoteEnd(const ViewResult& step) {
  const std::scoped_lock lock(mutex_);
  if (std::erase_if(progress_.running, [&](const auto& running) { return running.first == step.name; }) == 0)
    std::erase(progress_.waiting, step.name);
  progress_.run.views.push_back(step);
  has_news_ = true;
}

void LiveRun::Publish() {
  const std::scoped_lock lock(mutex_);
  marker_.progress_file().Replace(EncodeProgress(progress_));
}

// A run that ends sooner than the first pause writes nothing.
void LiveRun::KeepInTouch(const std::stop_token& stop) {
  const std::chrono::milliseconds pause(lake_->root().IsLocal() ? 250 : 1000);
  std::condition_variable_any stopped;
  std::unique_lock lock(mutex_);
  while (!stopped.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); })) {
    const std::optional<RunProgress> news = std::exchange(has_news_, false) ? std::optional(progress_) : std::nullopt;
    lock.unlock();
    try {
      if (marker_.cancel_file().Exists()) lake_->database().Cancel();
      if (news) marker_.progress_file().Replace(EncodeProgress(*news));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the run matters more than the news of it
    }
    lock.lock();
  }
}

RunResult LiveRun::Finish(std::vector<ViewResult> views) {
  messenger_ = {};
  run_.views = std::move(views);
  run_.status = StatusOfRun(run_.views);
  run_.duration_ms = stopwatch_.ElapsedMillis();
  // The watcher comes first, so that the ledger has its warnings too.
  if (lake_->watcher()) Append(run_.warnings, lake_->watcher()->RunEnded(*lake_, run_));
  try {
    Append(run_.warnings, AppendRun(*lake_, run_));
    const auto markers = LockMarkers(*lake_);
    marker_.Delete();
  } catch (const Error& error) {
    run_.warnings.push_back(fmt::format("the run could not be entered in the ledger: {}", error.what()));
  }
  return std::move(run_);
}

void LiveRun::Discard() {
  messenger_ = {};
  run_.status = Status::kCancelled;
  run_.duration_ms = stopwatch_.ElapsedMillis();
  if (lake_->watcher()) lake_->watcher()->RunEnded(*lake_, run_);
  const auto markers = LockMarkers(*lake_);
  marker_.Delete();
}

}  // namespace mlv::lake
