#pragma once

#include <condition_variable>
#include <cstdint>
#include <list>
#include <mutex>

namespace mlv::server {

/// Lets only so many requests do one kind of work at once. The others wait, in the order in which they came.
class Semaphore {
 public:
  explicit Semaphore(int64_t count) : free_(count) {}

  /// Refuses those that wait, and all later ones.
  void Close();

 private:
  friend class Permit;

  std::mutex mutex_;
  std::condition_variable changed_;
  int64_t free_;
  std::list<const void*> waiting_;
  bool is_closed_ = false;
};

class Permit {
 public:
  /// Throws a Refusal with the status 429 if too many wait already, or if the wait grows long.
  explicit Permit(Semaphore& semaphore);
  ~Permit();
  Permit(const Permit&) = delete;
  Permit& operator=(const Permit&) = delete;

 private:
  Semaphore* semaphore_;
};

}  // namespace mlv::server
