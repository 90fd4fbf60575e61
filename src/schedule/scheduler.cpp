#include "schedule/scheduler.h"

#include "base/append.h"
#include "lake/layout.h"
#include "runs/run_progress.h"

namespace mlv::schedule {
namespace {

/// No fault in one part of a tick may keep the others from their work, now or later.
template <typename Work>
void NotingFaults(News& news, const Work& work) {
  try {
    work();
  } catch (const std::exception&) {
    news.faults.push_back(CurrentError());
  }
}

}  // namespace

News Scheduler::Tick(int64_t now_micros, bool looks) {
  News news;
  Advance(now_micros, news);
  if (lock_ && !lock_->IsHeld()) {
    lock_.reset();
    timekeeper_.ForgetAll();
  }
  if (looks && !lock_)
    NotingFaults(news, [&] { lock_ = lake::StateFolder(lake_.root()).Child("scheduler.lock").TryAcquire(); });
  if (lock_) Fire(now_micros, looks, news);
  Advance(now_micros, news);
  return news;
}

void Scheduler::Fire(int64_t now_micros, bool looks, News& news) {
  LakePoll poll(lake_);
  if (looks) {
    NotingFaults(news, [&] { runs::ReadLiveRuns(lake_); });  // Enters those that died in the ledger.
    NotingFaults(news, [&] { Append(news.faults, timekeeper_.Look(poll, now_micros)); });
    NotingFaults(news, [&] { news.missed_lags = lag_keeper_.Look(poll, now_micros); });
  }
  NotingFaults(news, [&] { timekeeper_.FireDue(poll, now_micros); });
}

void Scheduler::Advance(int64_t now_micros, News& news) {
  for (EndedRun& ended : queue_.Advance(now_micros)) {
    NotingFaults(news, [&] { timekeeper_.NoteEnd(ended); });
    lag_keeper_.NoteEnd(ended);
    news.ended.push_back(std::move(ended));
  }
}

}  // namespace mlv::schedule
