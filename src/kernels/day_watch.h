#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace mlv::kernels {

/// For as long as it lives, learns whether the queries of one view took the current date for a time of day in their
/// rows (see plan::WatchBareTimes). If they did not, their results are the same on any day.
class DayWatch {
 public:
  /// The clock is that of the run, so the watch hears nothing of another run's refresh of the view.
  DayWatch(std::string key, int64_t clock_micros);
  ~DayWatch();
  DayWatch(const DayWatch&) = delete;
  DayWatch& operator=(const DayWatch&) = delete;

  /// The first instant at which a date that was taken is no longer the current one. Empty if none was taken.
  std::optional<int64_t> end_of_day() const;

  /// Tells the watch of that key and clock, if there is one. A kernel can be given only values, so it goes by those.
  static void Report(std::string_view key, int64_t clock_micros, int64_t end_of_day);

 private:
  std::string key_;
  int64_t clock_micros_;
  std::optional<int64_t> end_of_day_;
};

}  // namespace mlv::kernels
