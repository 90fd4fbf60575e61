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
  /// For how long a request is tried again. $MLV_STORAGE_PATIENCE sets it, in seconds.
  std::chrono::milliseconds patience = std::chrono::seconds(30);
  /// A lock whose holder has not been heard of for so long is free.
  std::chrono::milliseconds lease = std::chrono::seconds(30);
  /// Larger files travel in parts. S3 takes none under 5 MiB.
  int64_t part_bytes = int64_t{16} << 20U;
};

struct PutResult {
  PutOutcome outcome = PutOutcome::kWritten;
  std::string tag;
};

/// The requests to one bucket, tried again while their faults may pass. A lasting one is a kStorage error that names
/// the URL. Safe to share between threads.
class Requests {
 public:
  Requests(std::shared_ptr<ObjectClient> client, std::string root, RemoteOptions options)
      : client_(std::move(client)), root_(std::move(root)), options_(options) {}

  ObjectClient& client() const { return *client_; }
  const RemoteOptions& options() const { return options_; }
  /// How many attempts have waited in vain for an answer.
  int64_t unanswered() const { return unanswered_; }
  std::string UrlOf(std::string_view key) const;

  /// Gives the last answer, which is kTryAgain once the patience is used up.
  Answer Try(const std::function<Answer()>& attempt);
  /// The same, but it throws unless that is kDone or kMissing, and says which. `deed` is such as "read".
  bool Send(std::string_view deed, const std::string& key, const std::function<Answer()>& attempt);
  /// And here kMissing is a failure too.
  void Require(std::string_view deed, const std::string& key, const std::function<Answer()>& attempt);
  [[noreturn]] void Fail(std::string_view deed, std::string_view key, std::string_view cause) const;

  std::optional<Download> Get(const std::string& key, std::optional<ByteRange> range = {});
  /// All pages, or those up to the one of which `is_enough` holds.
  std::vector<ObjectInfo> List(ListRequest request, const std::function<bool(const ListPage&)>& is_enough = {});
  void Put(const std::string& key, std::string_view bytes);
  void Delete(const std::string& key);

  /// After a lost reply it reads the object back, so `bytes` must differ from those of every other writer.
  PutResult PutIf(const std::string& key, std::string_view bytes, const PutCondition& condition);

  /// Before the first write, which is to `key`: throws kUnsupported if the store ignores conditions.
  void RequireConditions(const std::string& key);

 private:
  bool HonoursConditions(const std::string& probe);

  std::shared_ptr<ObjectClient> client_;
  std::string root_;
  RemoteOptions options_;
  /// Since 1970. Until then each request gets one attempt, so that a dead store costs its patience once.
  std::atomic<int64_t> impatient_until_millis_ = 0;
  std::atomic<int64_t> unanswered_ = 0;
  std::mutex probe_mutex_;
  std::optional<bool> honours_conditions_;
};

}  // namespace mlv::storage
