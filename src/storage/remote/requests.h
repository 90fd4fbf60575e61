#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "storage/remote/object_client.h"
#include "storage/store.h"

namespace mlv::storage {

struct RemoteOptions {
  /// How long a failing request is retried. $MLV_STORAGE_PATIENCE sets it, in seconds.
  std::chrono::milliseconds patience = std::chrono::seconds(30);
  /// How long a lock stays held without being renewed.
  std::chrono::milliseconds lease = std::chrono::seconds(30);
  /// Files larger than this are transferred in parts of this size. S3 accepts no parts under 5 MiB.
  int64_t part_bytes = int64_t{16} << 20U;
};

struct PutResult {
  PutOutcome outcome = PutOutcome::kWritten;
  std::string tag;
};

/// Sends requests to one bucket, and retries them after transient faults. A lasting fault throws kStorage with the URL.
/// Thread-safe.
class Requests {
 public:
  Requests(std::shared_ptr<ObjectClient> client, std::string root, RemoteOptions options)
      : client_(std::move(client)), root_(std::move(root)), options_(options) {}

  ObjectClient& client() const { return *client_; }
  const RemoteOptions& options() const { return options_; }
  /// Returns how many attempts failed only after a long wait. Those may still take effect.
  int64_t unanswered() const { return unanswered_; }

  /// Repeats `attempt` with backoff and returns the last answer, which is kTryAgain if the patience ran out.
  Answer Try(const std::function<Answer()>& attempt);
  /// Like Try, but returns true for kDone and false for kMissing, and otherwise throws "cannot <verb> <URL>".
  bool Send(std::string_view verb, const std::string& key, const std::function<Answer()>& attempt);
  /// Like Send, but throws for kMissing too.
  void Require(std::string_view verb, const std::string& key, const std::function<Answer()>& attempt);
  [[noreturn]] void Fail(std::string_view verb, std::string_view key, std::string_view cause) const;

  std::optional<Download> Get(const std::string& key, std::optional<ByteRange> range = {});
  /// Returns the objects of all pages, or stops after the first page for which `is_enough` returns true.
  std::vector<ObjectInfo> List(ListRequest request, const std::function<bool(const ListPage&)>& is_enough = {});
  void Put(const std::string& key, std::string_view bytes);
  void Delete(const std::string& key);

  /// A conditional put. After a lost reply it reads the object back, so `bytes` must differ from any other writer's.
  PutResult PutIf(const std::string& key, std::string_view bytes, const PutCondition& condition);

  /// Throws kUnsupported if the store ignores conditional writes. Call it before each write: the first call probes the
  /// store with a temporary object beside `key`.
  void RequireConditions(const std::string& key);

 private:
  bool HonoursConditions(const std::string& probe);

  std::shared_ptr<ObjectClient> client_;
  std::string root_;
  RemoteOptions options_;
  /// Until this time (since 1970) each request gets one attempt, so that a dead store is waited for only once.
  std::atomic<int64_t> impatient_until_millis_ = 0;
  std::atomic<int64_t> unanswered_ = 0;
  std::mutex probe_mutex_;
  std::optional<bool> honours_conditions_;
};

}  // namespace mlv::storage
