#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>

namespace mlv::notify {

/// Delivers events in order on a thread of its own, so that a run never waits for one. After a failure it drops events
/// for a minute, so a receiver that hangs costs a script of many runs one timeout and not one for each run.
class EventQueue {
 public:
  /// `deliver` must throw if it fails, and must not take long.
  explicit EventQueue(std::function<void(const std::string&)> deliver) : deliver_(std::move(deliver)) {}

  void Add(std::string event);
  /// Waits a few seconds for the queued events, and drops any that remain. If events were lost since the last call,
  /// returns a message that says how many and why.
  std::optional<std::string> Flush();

 private:
  using Clock = std::chrono::steady_clock;

  void Deliver(const std::stop_token& stop);
  void GiveUp(std::string cause);

  std::function<void(const std::string&)> deliver_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::string> waiting_;
  bool is_delivering_ = false;
  size_t lost_ = 0;
  std::string cause_;
  Clock::time_point paused_until_;
  /// The thread starts with the first event, since a server must block its signals before it has any thread.
  std::jthread thread_;
};

}  // namespace mlv::notify
