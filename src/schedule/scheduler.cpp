#include "schedule/scheduler.h"

#include "base/append.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "runs/journal.h"
#include "runs/run_progress.h"

namespace mlv::schedule {
namespace {

/// Runs one part of a tick and records its error, which must not keep the other parts from their work.
template <typename Work>
void CollectFaults(TickResult& tick, const Work& work) {
  try {
    work();
  } catch (const std::exception&) {
    tick.faults.push_back(CurrentError());
  }
}

}  // namespace

TickResult Scheduler::Tick(int64_t now_micros, PollScope scope) {
  TickResult tick;
  Advance(now_micros, tick);
  if (lock_ && !lock_->IsHeld()) {
    lock_.reset();
    timekeeper_.ForgetAll();
  }
  if (scope != PollScope::kNone && !lock_) {
    CollectFaults(tick, [&] { lock_ = lake::StateFolder(lake_.root()).Child("scheduler.lock").TryAcquire(); });
    // An earlier scheduler may have left runs in the journal.
    if (lock_) CollectFaults(tick, [&] { runs::FlushJournal(lake_); });
    scope = PollScope::kLake;
  }
  if (lock_) Fire(now_micros, scope, tick);
  Advance(now_micros, tick);
  return tick;
}

void Scheduler::NoteCommits(const std::set<lake::ObjectName>& tables, int64_t now_micros) {
  lag_keeper_.NoteCommits(tables, now_micros);
}

std::optional<int64_t> Scheduler::NextPoll() const {
  const int64_t next = std::min(timekeeper_.NextPoll().value_or(INT64_MAX), lag_keeper_.NextPoll().value_or(INT64_MAX));
  return lock_ && next != INT64_MAX ? std::optional(next) : std::nullopt;
}

void Scheduler::Fire(int64_t now_micros, PollScope scope, TickResult& tick) {
  LakePoll poll(lake_, scope == PollScope::kSources ? graph_ : nullptr);
  if (scope == PollScope::kLake) {
    CollectFaults(tick, [&] { runs::ReadMarkedRuns(lake_); });  // Enters runs that died in the ledger.
    CollectFaults(tick, [&] { lag_keeper_.FindViews(poll, now_micros); });
  }
  if (scope != PollScope::kNone) {
    CollectFaults(tick, [&] { Append(tick.faults, timekeeper_.Poll(poll, now_micros)); });
    CollectFaults(tick, [&] { tick.missed_lags = lag_keeper_.Poll(poll, now_micros); });
    graph_ = poll.known_graph();
  }
  if (scope == PollScope::kLake) tick.watched = poll.watched();
  // A fresh poll is needed, since a schedule may name views that the earlier graph lacks.
  LakePoll present(lake_);
  CollectFaults(tick, [&] { timekeeper_.FireDue(scope == PollScope::kLake ? poll : present, now_micros); });
}

void Scheduler::Advance(int64_t now_micros, TickResult& tick) {
  for (EndedRun& ended : queue_.Advance(now_micros)) {
    CollectFaults(tick, [&] { timekeeper_.NoteEnd(ended); });
    lag_keeper_.NoteEnd(ended);
    tick.ended.push_back(std::move(ended));
  }
}

}  // namespace mlv::schedule
