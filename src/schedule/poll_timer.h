#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <utility>

#include "base/clock.h"

namespace mlv::schedule {

/// Decides when a kind of poll is due. A poll that takes long, as in a large or remote lake, is repeated less often, so
/// that an idle server spends about a hundredth of its time on it.
class PollTimer {
 public:
  explicit PollTimer(std::chrono::milliseconds poll) : interval_millis_(poll.count()) {}

  bool IsDue() const {
    constexpr int64_t kQuickPollMillis = 20;
    constexpr int64_t kMostIntervals = 60;
    // The quicker of the last two polls counts, since a poll is slow just once when it first reads a table's log.
    const int64_t intervals =
        std::clamp<int64_t>(std::min(last_millis_, earlier_millis_) / kQuickPollMillis, 1, kMostIntervals);
    return since_poll_.ElapsedMillis() >= intervals * interval_millis_;
  }

  void NotePoll(int64_t millis) {
    earlier_millis_ = std::exchange(last_millis_, millis);
    Restart();
  }
  void Restart() { since_poll_ = {}; }

 private:
  int64_t interval_millis_;
  int64_t last_millis_ = 0;
  int64_t earlier_millis_ = 0;
  Stopwatch since_poll_;
};

}  // namespace mlv::schedule
