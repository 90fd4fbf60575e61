#pragma once

#include <atomic>
#include <csignal>
#include <thread>

#include "base/cancellation.h"

namespace mlv::cli {

/// While it lives, Ctrl-C cancels this thread's work instead of ending the process. One may exist at a time.
class CancelOnInterrupt {
 public:
  CancelOnInterrupt();
  ~CancelOnInterrupt();
  CancelOnInterrupt(const CancelOnInterrupt&) = delete;
  CancelOnInterrupt& operator=(const CancelOnInterrupt&) = delete;

 private:
  void Watch();

  CancellableWork work_;
  struct sigaction previous_{};
  std::atomic<bool> finished_ = false;
  std::thread watcher_;
};

}  // namespace mlv::cli
