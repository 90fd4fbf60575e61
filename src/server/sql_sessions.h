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
  /// The id of the only token that can use it.
  const std::string& owner() const { return owner_; }
  const std::shared_ptr<SavedSession>& saved() const { return saved_; }
  /// For the API's requests, which a session takes one at a time. Throws a Refusal while another holds it.
  std::unique_ptr<Permit> Claim();

  /// Gives the operation's number.
  int64_t Add(std::shared_ptr<Operation> operation);
  /// Throws a Refusal if there is none.
  std::shared_ptr<Operation> Get(int64_t number) const;
  void Remove(int64_t number);
  Operations operations() const;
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

/// The sessions of all protocols. Its methods throw a Refusal. Safe to share between threads.
class SqlSessions {
 public:
  enum class Ids : uint8_t { kUuid, kNumber };

  explicit SqlSessions(QueryRunner& runner) : runner_(&runner) {}

  std::shared_ptr<SqlSession> Open(const Caller& caller, Ids ids = Ids::kUuid);
  std::shared_ptr<SqlSession> Get(const std::string& id, const Caller& caller);
  std::vector<std::shared_ptr<SqlSession>> Of(const Caller& caller);
  /// Cancels its operations. There need be no such session.
  void Close(const std::string& id);
  void CloseAll();

  /// Starts an operation in the session, and gives its number.
  int64_t Start(SqlSession& session, Operation::Order order);

 private:
  /// Closes those that have not been used for so long.
  void CloseUnused(const Caller& caller, std::chrono::minutes longest);

  QueryRunner* runner_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<SqlSession>> sessions_;
  /// It starts from the clock, so that a client of an earlier server does not find another's session under its number.
  int64_t next_number_ = NowMillis() / 100 % 1'000'000'000;
};

}  // namespace mlv::server
