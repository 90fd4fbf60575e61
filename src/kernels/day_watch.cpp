#include "kernels/day_watch.h"

#include <algorithm>
#include <mutex>
#include <set>
#include <utility>

namespace mlv::kernels {
namespace {

struct LiveDayWatches {
  std::mutex mutex;
  std::set<DayWatch*> all;
};

LiveDayWatches& DayWatches() {
  static LiveDayWatches watches;
  return watches;
}

}  // namespace

DayWatch::DayWatch(std::string key, int64_t clock_micros) : key_(std::move(key)), clock_micros_(clock_micros) {
  const std::scoped_lock lock(DayWatches().mutex);
  DayWatches().all.insert(this);
}

DayWatch::~DayWatch() {
  const std::scoped_lock lock(DayWatches().mutex);
  DayWatches().all.erase(this);
}

std::optional<int64_t> DayWatch::end_of_day() const {
  const std::scoped_lock lock(DayWatches().mutex);
  return end_of_day_;
}

void DayWatch::Report(std::string_view key, int64_t clock_micros, int64_t end_of_day) {
  const std::scoped_lock lock(DayWatches().mutex);
  for (DayWatch* watch : DayWatches().all) {
    if (watch->key_ == key && watch->clock_micros_ == clock_micros)
      watch->end_of_day_ = std::min(watch->end_of_day_.value_or(end_of_day), end_of_day);
  }
}

}  // namespace mlv::kernels
