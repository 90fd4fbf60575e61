#pragma once

#include <functional>
#include <stop_token>

// A cancellation belongs to one piece of work, such as a run or a statement, and never to the process or the database.
// The token travels with the thread, so that the code between a run and its queries need not pass it on.
namespace mlv {

/// Returns the token of the work that this thread is doing. Outside any scope, the token never requests a stop.
const std::stop_token& CurrentCancellation();

/// Throws kCancelled if the thread's work has been cancelled. Long-running code between queries should call this.
void ThrowIfCancelled();

/// Makes `token` the thread's current token until the scope ends. A worker thread opens a scope with the token of the
/// work that it joins. An empty token makes the work uncancellable.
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

/// A scope within which the thread's work can be cancelled on its own. Cancelling the enclosing work cancels it too.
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
