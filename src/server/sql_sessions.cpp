#include "server/sql_sessions.h"

#include <algorithm>

#include "base/text.h"
#include "base/uuid.h"
#include "server/replies.h"

namespace mlv::server {
namespace {

constexpr size_t kMostSessions = 200;
constexpr size_t kMostBytesOfSession = 1'000'000;
constexpr int64_t kUnusedHours = 8;

}  // namespace

void SqlSessions::ForgetUnused() {
  std::erase_if(entries_, [](const auto& entry) {
    return !entry.second.is_busy && entry.second.since_use.ElapsedMillis() > kUnusedHours * 3'600'000;
  });
}

SqlSessions::Entry& SqlSessions::Get(const std::string& id, Right right) {
  ForgetUnused();
  const auto found = entries_.find(id);
  if (found == entries_.end() || found->second.right != right) {
    throw Refusal(404, "MLV_SESSION_NOT_FOUND", "there is no session " + Quote(id),
                  fmt::format("A session ends with the server, or after {} hours without use.", kUnusedHours));
  }
  if (found->second.is_busy) throw Refusal(409, "MLV_SESSION_BUSY", "the session is running other statements");
  return found->second;
}

std::string SqlSessions::Open(Right right) {
  const std::scoped_lock lock(mutex_);
  ForgetUnused();
  // Each right has its own share, so that readers cannot use up the sessions of writers.
  const auto count = std::ranges::count_if(entries_, [&](const auto& entry) { return entry.second.right == right; });
  if (static_cast<size_t>(count) >= kMostSessions)
    throw Refusal(429, "MLV_BUSY", fmt::format("{} sessions are open", count), "Close one that is not needed.");
  return entries_.emplace(NewUuid(), Entry{.right = right}).first->first;
}

void SqlSessions::Close(const std::string& id, Right right) {
  const std::scoped_lock lock(mutex_);
  Get(id, right);
  entries_.erase(id);
}

void SqlSessions::Use(const std::string& id, Right right,
                      const std::function<std::optional<std::string>(const std::string&)>& work) {
  std::unique_lock lock(mutex_);
  // Nothing removes or changes an entry while it is busy.
  Entry& entry = Get(id, right);
  entry.is_busy = true;
  lock.unlock();
  const auto release = [&] {
    lock.lock();
    entry.is_busy = false;
    entry.since_use = {};
  };
  std::optional<std::string> saved;
  try {
    saved = work(entry.saved);
  } catch (const std::exception&) {
    release();
    throw;
  }
  release();
  if (saved && saved->size() > kMostBytesOfSession) {
    throw Refusal(Error({.code = ErrorCode::kLimitExceeded,
                         .message = "the statements ran, but their settings and temporary views are not kept, since a "
                                    "session has at most 1 MB of them",
                         .hint = "Drop some temporary views."}));
  }
  if (saved) entry.saved = *std::move(saved);
}

}  // namespace mlv::server
