#include "notify/event_queue.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"

namespace mlv::notify {

void EventQueue::Add(std::string event) {
  const std::scoped_lock lock(mutex_);
  if (Clock::now() < paused_until_) {
    ++lost_;
    return;
  }
  waiting_.push_back(std::move(event));
  if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { Deliver(stop); });
  changed_.notify_all();
}

std::optional<std::string> EventQueue::Flush() {
  constexpr std::chrono::seconds kPatience{5};
  constexpr std::chrono::milliseconds kPatiencePerEvent{50};
  std::unique_lock lock(mutex_);
  const auto is_done = [&] { return waiting_.empty() && !is_delivering_; };
  if (!changed_.wait_for(lock, kPatience + (kPatiencePerEvent * std::ssize(waiting_)), is_done))
    GiveUp("it answers too slowly");
  if (lost_ == 0) return std::nullopt;
  return fmt::format("{} lost: {}", Counted(static_cast<long long>(std::exchange(lost_, 0)), "event"), cause_);
}

void EventQueue::Deliver(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !waiting_.empty(); })) {
    const std::string event = std::move(waiting_.front());
    waiting_.pop_front();
    is_delivering_ = true;
    lock.unlock();
    std::optional<std::string> failure;
    try {
      deliver_(event);
    } catch (const Error& error) {
      failure = error.message();
    } catch (const std::exception& fault) {
      failure = fault.what();
    }
    lock.lock();
    is_delivering_ = false;
    if (failure) {
      ++lost_;
      GiveUp(std::move(*failure));
    }
    changed_.notify_all();
  }
}

void EventQueue::GiveUp(std::string cause) {
  lost_ += std::exchange(waiting_, {}).size();
  cause_ = std::move(cause);
  paused_until_ = Clock::now() + std::chrono::minutes(1);
}

}  // namespace mlv::notify
