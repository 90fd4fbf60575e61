#include "schedule/scheduler.h"

#include "base/append.h"
#include "lake/layout.h"
#include "runs/journal.h"
#include "runs/run_progress.h"

namespace mlv::schedule {
namespace {

/// Runs one part of a tick and records its error, which must not keep the other parts from their work.
template <typename Work>
void NotingFaults(News& news, const Work& work) {
  try {
    work();
  } catch (const std::exception&) {
    news.faults.push_back(CurrentError());
  }
}

}  // namespace

News Scheduler::Tick(int64_t now_micros, Look look) {
  News news;
  Advance(now_micros, news);
  if (lock_ && !lock_->IsHeld()) {
    lock_.reset();
    timekeeper_.ForgetAll();
  }
  if (look != Look::kNone && !lock_) {
    NotingFaults(news, [&] { lock_ = lake::StateFolder(lake_.root()).Child("scheduler.lock").TryAcquire(); });
    // An earlier scheduler may have left runs in the journal.
    if (lock_) NotingFaults(news, [&] { runs::EnterJournal(lake_); });
    look = Look::kLake;
  }
  if (lock_) Fire(now_micros, look, news);
  Advance(now_micros, news);
  return news;
}

void Scheduler::NoteCommits(const std::set<lake::ObjectName>& tables, int64_t now_micros) {
  lag_keeper_.NoteCommits(tables, now_micros);
}

std::optional<int64_t> Scheduler::NextLook() const {
  const int64_t next = std::min(timekeeper_.NextLook().value_or(INT64_MAX), lag_keeper_.NextLook().value_or(INT64_MAX));
  return lock_ && next != INT64_MAX ? std::optional(next) : std::nullopt;
}

void Scheduler::Fire(int64_t now_micros, Look look, News& news) {
  LakePoll poll(lake_, look == Look::kSources ? graph_ : nullptr);
  if (look == Look::kLake) {
    NotingFaults(news, [&] { runs::ReadMarkedRuns(lake_); });  // Enters runs that died in the ledger.
    NotingFaults(news, [&] { lag_keeper_.FindViews(poll, now_micros); });
  }
  if (look != Look::kNone) {
    NotingFaults(news, [&] { Append(news.faults, timekeeper_.Look(poll, now_micros)); });
    NotingFaults(news, [&] { news.missed_lags = lag_keeper_.Look(poll, now_micros); });
    graph_ = poll.known_graph();
  }
  if (look == Look::kLake) news.watched = poll.watched();
  // A fresh poll is needed, since a schedule may name views that the earlier graph lacks.
  LakePoll present(lake_);
  NotingFaults(news, [&] { timekeeper_.FireDue(look == Look::kLake ? poll : present, now_micros); });
}

void Scheduler::Advance(int64_t now_micros, News& news) {
  for (EndedRun& ended : queue_.Advance(now_micros)) {
    NotingFaults(news, [&] { timekeeper_.NoteEnd(ended); });
    lag_keeper_.NoteEnd(ended);
    news.ended.push_back(std::move(ended));
  }
}

}  // namespace mlv::schedule
