#include "schedule/run_queue.h"

#include <algorithm>
#include <array>

#include "base/calendar.h"
#include "base/error_code.h"
#include "base/uuid.h"

namespace mlv::schedule {
namespace {

// The limit is low because each run already uses every core.
constexpr int kRunsAtOnce = 4;
constexpr int kMostRetries = 3;
// A task's command that hangs must not hold up its schedule for good.
constexpr int64_t kLongestRunMicros = kMicrosPerDay;

bool ShareAStep(const QueuedRun& left, const QueuedRun& right) {
  return std::ranges::any_of(left.steps,
                             [&](const auto& step) { return std::ranges::binary_search(right.steps, step); });
}

bool CoversRun(const QueuedRun& run, const QueuedRun& other) {
  // An atomic run covers only the very same steps, since the failure of an additional view would hold back the others.
  if (run.request.origin.is_atomic != other.request.origin.is_atomic ||
      (run.request.origin.is_atomic && run.steps != other.steps))
    return false;
  return run.request.mode == other.request.mode && !other.steps.empty() &&
         std::ranges::includes(run.steps, other.steps);
}

/// Returns the steps that failed with a transient error and, if there are any, the skipped steps that may now run.
std::vector<lake::ObjectName> StepsToRetry(const lake::RunResult& result) {
  std::vector<lake::ObjectName> steps;
  std::set<lake::ObjectName> lasting;
  for (const lake::ViewResult& step : result.views) {
    if (step.status != lake::Status::kFailed || !step.error) continue;
    if (HasLastingFailure(step)) {
      lasting.insert(step.name);
    } else {
      steps.push_back(step.name);
    }
  }
  if (steps.empty() || (result.origin.is_atomic && !lasting.empty())) return {};
  for (const lake::ViewResult& step : result.views) {
    const bool stays_blocked = step.blocked_by && lasting.contains(*step.blocked_by);
    if (step.status == lake::Status::kSkipped && !stays_blocked) steps.push_back(step.name);
  }
  std::ranges::sort(steps);
  return steps;
}

}  // namespace

std::string RunQueue::Submit(pipeline::RunRequest request, std::vector<lake::ObjectName> steps, int64_t now_micros,
                             std::optional<Error> fault) {
  std::ranges::sort(steps);
  QueuedRun run{
      .run_id = NewUuid(), .request = std::move(request), .steps = std::move(steps), .queued_micros = now_micros};
  const std::scoped_lock lock(mutex_);
  for (Entry& entry : entries_) {
    if (entry.run.has_started || entry.is_cancelled || !CoversRun(entry.run, run)) continue;
    entry.not_before_micros = 0;
    return entry.run.run_id;
  }
  entries_.push_back({.run = run, .fault = std::move(fault), .is_cancelled = is_closed_});
  return run.run_id;
}

bool RunQueue::Cancel(const std::string& run_id) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) { return entry.run.run_id == run_id; });
  if (found != entries_.end()) found->is_cancelled = true;
  return found != entries_.end();
}

void RunQueue::Close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  for (Entry& entry : entries_) entry.is_cancelled = true;
}

std::vector<EndedRun> RunQueue::Advance(int64_t now_micros) {
  std::vector<Entry*> entries;
  {
    const std::scoped_lock lock(mutex_);
    for (Entry& entry : entries_) entries.push_back(&entry);
  }
  std::vector<EndedRun> ended;
  for (Entry* entry : entries) {
    std::optional<lake::RunResult> result = Step(*entry, now_micros);
    if (!result) continue;
    ended.push_back({.run = entry->run, .result = std::move(*result)});
    Retire(*entry, ended.back().result, now_micros);
  }
  return ended;
}

std::optional<lake::RunResult> RunQueue::Step(Entry& entry, int64_t now_micros) {
  std::unique_lock lock(mutex_);
  const bool is_cancelled = entry.is_cancelled;
  const bool may_start = !entry.running && !is_cancelled && TryStart(entry, now_micros);
  lock.unlock();
  if (entry.running) {
    if (is_cancelled || now_micros - entry.started_micros > kLongestRunMicros) entry.running->Cancel();
    return entry.running->Poll();
  }
  if (is_cancelled) return launcher_.GiveUp(entry.run, Error(ErrorCode::kCancelled, "the run was cancelled"));
  if (entry.fault) return launcher_.GiveUp(entry.run, *entry.fault);
  if (!may_start) return std::nullopt;
  try {
    entry.started_micros = now_micros;
    entry.running = launcher_.Start(entry.run);
    return std::nullopt;
  } catch (const Error& error) {
    return launcher_.GiveUp(entry.run, Error(ErrorCode::kRunInterrupted, error.message()));
  }
}

// Marks the run as started if it may start. It never overtakes an earlier run that is ready and shares a step, or a
// large run could wait for ever.
bool RunQueue::TryStart(Entry& entry, int64_t now_micros) {
  int running = 0;
  bool is_earlier = true;
  for (const Entry& other : entries_) {
    is_earlier = is_earlier && &other != &entry;
    running += other.run.has_started ? 1 : 0;
    const bool comes_first = other.run.has_started || (is_earlier && other.not_before_micros <= now_micros);
    if (comes_first && ShareAStep(entry.run, other.run)) return false;
  }
  entry.run.has_started = running < kRunsAtOnce && entry.not_before_micros <= now_micros;
  return entry.run.has_started;
}

void RunQueue::Retire(const Entry& entry, const lake::RunResult& result, int64_t now_micros) {
  const std::scoped_lock lock(mutex_);
  Entry retry{.run = {.run_id = NewUuid(),
                      .request = entry.run.request,
                      .steps = StepsToRetry(result),
                      .queued_micros = now_micros},
              .attempts = entry.attempts + 1,
              .not_before_micros = now_micros + (retry_delay_ << (2 * entry.attempts))};
  retry.run.request.selectors = SelectorsOf(retry.run.steps);
  retry.run.request.origin.trigger = lake::RunTrigger::kRetry;
  const bool is_wanted = !retry.run.steps.empty() && retry.attempts <= kMostRetries && !entry.is_cancelled;
  entries_.remove_if([&](const Entry& other) { return &other == &entry; });
  const auto covers = [&](const Entry& other) { return !other.run.has_started && CoversRun(other.run, retry.run); };
  if (is_wanted && std::ranges::none_of(entries_, covers)) entries_.push_back(std::move(retry));
}

std::vector<QueuedRun> RunQueue::List() const {
  const std::scoped_lock lock(mutex_);
  std::vector<QueuedRun> runs;
  runs.reserve(entries_.size());
  for (const Entry& entry : entries_) runs.push_back(entry.run);
  return runs;
}

bool RunQueue::Has(const std::string& run_id) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(entries_, [&](const Entry& entry) { return entry.run.run_id == run_id; });
}

bool HasLastingFailure(const lake::ViewResult& step) {
  constexpr std::array kTransient = {ErrorCode::kStorage,       ErrorCode::kOutOfMemory,    ErrorCode::kRefreshConflict,
                                     ErrorCode::kDeltaConflict, ErrorCode::kRunInterrupted, ErrorCode::kTaskFailed};
  return step.status == lake::Status::kFailed && step.error && std::ranges::count(kTransient, step.error->code()) == 0;
}

std::vector<std::string> SelectorsOf(const std::vector<lake::ObjectName>& steps) {
  std::vector<std::string> selectors;
  selectors.reserve(steps.size());
  for (const lake::ObjectName& step : steps) selectors.push_back(step.ToSql());
  return selectors;
}

}  // namespace mlv::schedule
