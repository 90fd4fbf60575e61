#include "server/semaphore.h"

#include <chrono>

#include "server/replies.h"

namespace mlv::server {
namespace {

/// Each waiting request holds a connection's thread, and some threads must be left for the cheap routes.
constexpr size_t kMostWaiting = 48;
constexpr std::chrono::seconds kLongestWait{20};

[[noreturn]] void ThrowBusy() { throw Refusal(429, "MLV_BUSY", "the server is busy", "Try again in a moment."); }

}  // namespace

void Semaphore::Close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  changed_.notify_all();
}

std::unique_ptr<Permit> Semaphore::TryTake() {
  const std::scoped_lock lock(mutex_);
  if (free_ == 0) return nullptr;
  --free_;
  return std::unique_ptr<Permit>(new Permit(this));
}

Permit::Permit(Semaphore& semaphore) : semaphore_(&semaphore) { Await({}, kLongestWait); }

Permit::Permit(Semaphore& semaphore, const std::stop_token& cancellation) : semaphore_(&semaphore) {
  Await(cancellation, std::chrono::days(1));
}

void Permit::Await(const std::stop_token& cancellation, std::chrono::seconds longest) {
  Semaphore& semaphore = *semaphore_;
  std::unique_lock lock(semaphore.mutex_);
  if (!cancellation.stop_possible() && semaphore.waiting_.size() >= kMostWaiting) ThrowBusy();
  const auto place = semaphore.waiting_.insert(semaphore.waiting_.end(), this);
  const bool is_due = semaphore.changed_.wait_for(lock, cancellation, longest, [&] {
    return semaphore.is_closed_ || (semaphore.free_ > 0 && place == semaphore.waiting_.begin());
  });
  semaphore.waiting_.erase(place);
  semaphore.changed_.notify_all();
  if (!is_due || semaphore.is_closed_) ThrowBusy();
  --semaphore.free_;
}

Permit::~Permit() {
  const std::scoped_lock lock(semaphore_->mutex_);
  ++semaphore_->free_;
  semaphore_->changed_.notify_all();
}

}  // namespace mlv::server
