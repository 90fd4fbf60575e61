#pragma once

#include <functional>
#include <stop_token>

// A cancellation belongs to one piece of work, such as a run or a statement, and never to the process or the database.
// The token travels with the thread, so that the code between a run and its queries need not pass it on.
namespace mlv {

/// The token of the work that this thread is doing. Outside any scope, it is one that never asks to stop.
const std::stop_token& CurrentCancellation();

/// Throws kCancelled if the thread's work has been cancelled. Work that takes long between queries calls it.
void ThrowIfCancelled();

/// While it lives, the thread works under this token. A thread that helps with another's work starts with one. With an
/// empty token, the work cannot be cancelled.
class CancellationScope {
 public:
  explicit CancellationScope(std::stop_token token);
  ~CancellationScope();
  CancellationScope(const CancellationScope&) = delete;
  CancellationScope& operator=(const CancellationScope&) = delete;

 private:
  std::stop_token token_;
  const std::stop_token* outer_;
};

/// Makes what this thread does during its life a piece of work that can be cancelled on its own. It is also cancelled
/// with the work around it.
class CancellableWork {
 public:
  /// Any thread may call this.
  void Cancel() { source_.request_stop(); }

 private:
  std::stop_source source_;
  std::stop_callback<std::function<void()>> follows_outer_{CurrentCancellation(), [this] { Cancel(); }};
  CancellationScope scope_{source_.get_token()};
};

}  // namespace mlv
