#include "kernels/day_watch.h"

#include <algorithm>
#include <utility>

namespace mlv::kernels {

DayWatch::DayWatch(duck::SharedObjects& objects, std::string key, int64_t clock_micros)
    : registry_(objects.Only<Registry>()), key_(std::move(key)), clock_micros_(clock_micros) {
  const std::scoped_lock lock(registry_.mutex);
  registry_.watches.insert(this);
}

DayWatch::~DayWatch() {
  const std::scoped_lock lock(registry_.mutex);
  registry_.watches.erase(this);
}

std::optional<int64_t> DayWatch::end_of_day() const {
  const std::scoped_lock lock(registry_.mutex);
  return end_of_day_;
}

void DayWatch::Report(duck::SharedObjects& objects, std::string_view key, int64_t clock_micros, int64_t end_of_day) {
  auto& registry = objects.Only<Registry>();
  const std::scoped_lock lock(registry.mutex);
  for (DayWatch* watch : registry.watches) {
    if (watch->key_ == key && watch->clock_micros_ == clock_micros)
      watch->end_of_day_ = std::min(watch->end_of_day_.value_or(end_of_day), end_of_day);
  }
}

}  // namespace mlv::kernels
