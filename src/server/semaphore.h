#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <stop_token>

namespace mlv::server {

class Permit;

/// Limits how many requests do one kind of work at once. The others wait, first come first served.
class Semaphore {
 public:
  explicit Semaphore(int64_t count) : free_(count) {}

  /// Refuses the requests that are waiting, and all later ones.
  void Close();
  /// Returns a permit without waiting, or null if none is free.
  std::unique_ptr<Permit> TryTake();

 private:
  friend class Permit;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  int64_t free_;
  std::list<const void*> waiting_;
  bool is_closed_ = false;
};

/// Holds one unit of a Semaphore for as long as it lives.
class Permit {
 public:
  /// Waits for a permit. Throws a Refusal with the status 429 if too many are waiting already, or if the wait grows
  /// long.
  explicit Permit(Semaphore& semaphore);
  /// Waits for as long as it takes. Throws a Refusal with the status 429 if the semaphore is closed or the wait is
  /// cancelled.
  Permit(Semaphore& semaphore, const std::stop_token& cancellation);
  ~Permit();
  Permit(const Permit&) = delete;
  Permit& operator=(const Permit&) = delete;

 private:
  friend class Semaphore;

  explicit Permit(Semaphore* taken) : semaphore_(taken) {}
  void Await(const std::stop_token& cancellation, std::chrono::seconds longest);

  Semaphore* semaphore_;
};

}  // namespace mlv::server
