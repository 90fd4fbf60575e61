#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "duck/shared_objects.h"

namespace mlv::kernels {

/// Learns, while it lives, whether a view's queries gave the current date to a time of day that had none (see
/// plan::WatchBareTimes). If they did not, their results are the same on any day.
class DayWatch {
 public:
  /// Watches the database that has these `objects`. `key` names the view and `clock_micros` is the run's clock, so
  /// another run's refresh of the view is not observed.
  DayWatch(duck::SharedObjects& objects, std::string key, int64_t clock_micros);
  ~DayWatch();
  DayWatch(const DayWatch&) = delete;
  DayWatch& operator=(const DayWatch&) = delete;

  /// Returns the first instant at which a date that was used is no longer the current one, or nothing if none was used.
  std::optional<int64_t> end_of_day() const;

  /// Tells the watches with this key and clock that the current date was used. A kernel gets only values, so it cannot
  /// be handed the watch itself.
  static void Report(duck::SharedObjects& objects, std::string_view key, int64_t clock_micros, int64_t end_of_day);

 private:
  struct Registry {
    std::mutex mutex;
    std::set<DayWatch*> watches;
  };

  Registry& registry_;
  std::string key_;
  int64_t clock_micros_;
  std::optional<int64_t> end_of_day_;
};

}  // namespace mlv::kernels
