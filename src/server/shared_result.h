#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <string>

namespace mlv::server {

/// Caches a costly value that many requests want. One request computes it, and those that arrive meanwhile wait for it.
template <typename Value>
class SharedResult {
 public:
  using Clock = std::chrono::steady_clock;

  /// Returns the cached value if it has this revision and is at most `most_age` old, or if its computation began after
  /// this call did. Otherwise calls `compute`.
  template <typename Compute>
  std::shared_ptr<const Value> Get(const std::string& revision, Clock::duration most_age, Compute compute) {
    const Clock::time_point asked = Clock::now();
    const std::scoped_lock lock(mutex_);
    if (value_ && (begun_ >= asked || (revision_ == revision && asked - ended_ <= most_age))) return value_;
    const Clock::time_point begun = Clock::now();
    value_ = std::make_shared<const Value>(compute());
    revision_ = revision;
    begun_ = begun;
    ended_ = Clock::now();
    return value_;
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<const Value> value_;
  std::string revision_;
  Clock::time_point begun_;
  Clock::time_point ended_;
};

}  // namespace mlv::server
