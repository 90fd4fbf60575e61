#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "server/operation.h"

namespace mlv::server {

/// One client's settings, temporary views and operations. Safe to share between threads.
class SqlSession {
 public:
  using Operations = std::map<int64_t, std::shared_ptr<Operation>>;

  SqlSession(std::string id, std::string owner) : id_(std::move(id)), owner_(std::move(owner)) {}

  const std::string& id() const { return id_; }
  /// The Caller::id of the only token that may use the session.
  const std::string& owner() const { return owner_; }
  const std::shared_ptr<SavedSession>& saved() const { return saved_; }
  /// Reserves the session for one request of the HTTP API. Throws a Refusal while another request holds it.
  std::unique_ptr<Permit> Claim();

  /// Adds an operation and returns its number.
  int64_t Add(std::shared_ptr<Operation> operation);
  /// Throws a Refusal if no operation has this number.
  std::shared_ptr<Operation> Get(int64_t number) const;
  void Remove(int64_t number);
  Operations operations() const;
  /// Whether any operation has not ended.
  bool IsBusy() const;
  void CancelAll() const;

 private:
  friend class SqlSessions;

  std::string id_;
  std::string owner_;
  std::shared_ptr<SavedSession> saved_ = std::make_shared<SavedSession>();
  Semaphore claims_{1};
  std::atomic<int64_t> used_millis_ = NowMillis();
  mutable std::mutex mutex_;
  Operations operations_;
  int64_t next_number_ = 0;
};

/// The SQL sessions of HTTP, Thrift and Livy. Its methods throw a Refusal. Safe to share between threads.
class SqlSessions {
 public:
  enum class Ids : uint8_t { kUuid, kNumber };

  explicit SqlSessions(QueryRunner& runner) : runner_(&runner) {}

  std::shared_ptr<SqlSession> Open(const Caller& caller, Ids ids = Ids::kUuid);
  std::shared_ptr<SqlSession> Get(const std::string& id, const Caller& caller);
  std::vector<std::shared_ptr<SqlSession>> Of(const Caller& caller);
  /// Removes a session and cancels its operations. An unknown id is ignored.
  void Close(const std::string& id);
  void CloseAll();

  /// Starts an operation in the session, and returns its number.
  int64_t Start(SqlSession& session, Operation::Parameters parameters);

 private:
  /// Closes the caller's sessions that are not busy and have been unused for more than `longest`.
  void CloseUnused(const Caller& caller, std::chrono::minutes longest);

  QueryRunner* runner_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<SqlSession>> sessions_;
  /// Numbers start from the clock, so that a client of an earlier server does not find someone else's session under its
  /// number.
  int64_t next_number_ = NowMillis() / 100 % 1'000'000'000;
};

}  // namespace mlv::server
