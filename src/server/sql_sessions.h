#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "base/clock.h"
#include "server/guard.h"

namespace mlv::server {

/// What USE, SET and temporary views have left, for the clients that have asked for a session. The server keeps it as
/// text, so a session can use any worker and outlasts each. Safe to share between threads.
class SqlSessions {
 public:
  /// Gives the new session's id. Only a token with the same right can use it. Throws a Refusal if there are too many.
  std::string Open(Right right);
  /// These two throw a Refusal if there is no such session, or if it is running statements.
  void Close(const std::string& id, Right right);
  /// `work` takes the saved session, and gives the new one if it has changed.
  void Use(const std::string& id, Right right,
           const std::function<std::optional<std::string>(const std::string&)>& work);

 private:
  struct Entry {
    Right right = Right::kNone;
    std::string saved;
    Stopwatch since_use;
    bool is_busy = false;
  };

  /// The caller holds the mutex for these.
  void ForgetUnused();
  Entry& Get(const std::string& id, Right right);

  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

}  // namespace mlv::server
