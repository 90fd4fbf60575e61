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

/// Delivers events in order on a thread of its own, so that a run never waits for one. After a failure it drops them
/// for a minute: a receiver that hangs then costs a script of many runs one wait, and not one each.
class EventQueue {
 public:
  /// `deliver` throws where it fails, and must not take long.
  explicit EventQueue(std::function<void(const std::string&)> deliver) : deliver_(std::move(deliver)) {}

  void Add(std::string event);
  /// Waits a few seconds for those that are left, and drops the rest. Says how many were lost since it last did, and
  /// why.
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
  /// Starts with the first event, since a server must block its signals before it has any thread.
  std::jthread courier_;
};

}  // namespace mlv::notify
