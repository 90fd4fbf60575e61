#include "server/sql_sessions.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "base/uuid.h"

namespace mlv::server {
namespace {

// These limits apply to each token separately, so that a dashboard cannot use up the sessions of writers.
constexpr size_t kMostSessions = 200;
constexpr int64_t kMostBusyOperations = 200;
constexpr size_t kMostOperationsOfSession = 1000;
constexpr std::chrono::hours kUnusedTime{8};
/// At the limit, sessions expire sooner, since many tools never close a session over HTTP.
constexpr std::chrono::minutes kUnusedTimeIfCrowded{10};

}  // namespace

std::unique_ptr<Permit> SqlSession::Claim() {
  if (std::unique_ptr<Permit> permit = claims_.TryTake()) return permit;
  throw Refusal(409, "MLV_SESSION_BUSY", "the session is running other statements");
}

int64_t SqlSession::Add(std::shared_ptr<Operation> operation) {
  const std::scoped_lock lock(mutex_);
  operations_[next_number_] = std::move(operation);
  return next_number_++;
}

std::shared_ptr<Operation> SqlSession::Get(int64_t number) const {
  const std::scoped_lock lock(mutex_);
  if (const auto found = operations_.find(number); found != operations_.end()) return found->second;
  throw Refusal(404, "MLV_STATEMENT_NOT_FOUND", fmt::format("the session has no statement {}", number));
}

void SqlSession::Remove(int64_t number) {
  // This reference keeps the destructor, which waits for the operation to end, from running under the lock.
  const std::shared_ptr<Operation> operation = Get(number);
  operation->Cancel();
  const std::scoped_lock lock(mutex_);
  operations_.erase(number);
}

SqlSession::Operations SqlSession::operations() const {
  const std::scoped_lock lock(mutex_);
  return operations_;
}

bool SqlSession::IsBusy() const {
  return std::ranges::any_of(operations(), [](const auto& entry) { return !entry.second->Await().has_ended(); });
}

void SqlSession::CancelAll() const {
  for (const auto& [number, operation] : operations()) operation->Cancel();
}

std::vector<std::shared_ptr<SqlSession>> SqlSessions::Of(const Caller& caller) {
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<SqlSession>> owned;
  for (const auto& [id, session] : sessions_) {
    if (session->owner() == caller.id) owned.push_back(session);
  }
  return owned;
}

void SqlSessions::CloseUnused(const Caller& caller, std::chrono::minutes longest) {
  for (const std::shared_ptr<SqlSession>& session : Of(caller)) {
    const std::chrono::milliseconds unused(NowMillis() - session->used_millis_);
    if (unused > longest && !session->IsBusy()) Close(session->id());
  }
}

std::shared_ptr<SqlSession> SqlSessions::Open(const Caller& caller, Ids ids) {
  CloseUnused(caller, Of(caller).size() >= kMostSessions ? kUnusedTimeIfCrowded : kUnusedTime);
  if (Of(caller).size() >= kMostSessions)
    throw Refusal(429, "MLV_BUSY", fmt::format("{} sessions are open", kMostSessions), "Close one that is not needed.");
  const std::scoped_lock lock(mutex_);
  const std::string id = ids == Ids::kUuid ? NewUuid() : std::to_string(next_number_++);
  return sessions_[id] = std::make_shared<SqlSession>(id, caller.id);
}

std::shared_ptr<SqlSession> SqlSessions::Get(const std::string& id, const Caller& caller) {
  const std::scoped_lock lock(mutex_);
  const auto found = sessions_.find(id);
  if (found == sessions_.end() || found->second->owner() != caller.id) {
    throw Refusal(404, "MLV_SESSION_NOT_FOUND", "there is no session " + Quote(id),
                  fmt::format("A session ends with the server, or after {} hours without use.", kUnusedTime.count()));
  }
  found->second->used_millis_ = NowMillis();
  return found->second;
}

void SqlSessions::Close(const std::string& id) {
  std::unique_lock lock(mutex_);
  const auto closed = sessions_.extract(id);
  lock.unlock();
  if (closed) closed.mapped()->CancelAll();
}

void SqlSessions::CloseAll() {
  std::unique_lock lock(mutex_);
  const auto closed = std::exchange(sessions_, {});
  lock.unlock();
  for (const auto& [id, session] : closed) session->CancelAll();
}

int64_t SqlSessions::Start(SqlSession& session, Operation::Parameters parameters) {
  int64_t busy = 0;
  for (const std::shared_ptr<SqlSession>& owned : Of(parameters.caller)) {
    busy += std::ranges::count_if(owned->operations(), [](const auto& entry) {
      constexpr size_t kNegligibleBytes = 64'000;
      const Operation::Status status = entry.second->Await();
      return !status.has_ended() || status.held_bytes > kNegligibleBytes;
    });
  }
  if (busy >= kMostBusyOperations || session.operations().size() >= kMostOperationsOfSession)
    throw Refusal(429, "MLV_BUSY", "too many statements are open", "Close those whose results are not needed.");
  parameters.session = session.saved();
  return session.Add(std::make_shared<Operation>(*runner_, std::move(parameters)));
}

}  // namespace mlv::server
