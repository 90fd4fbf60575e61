#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The interface between LakeViews and a cloud's SDK. Each SDK is in its own module under src/cloud, which is loaded
// when a URL first needs it. A module uses nothing of the program but this header, and lets no exception escape.
namespace mlv::storage {

/// A bucket of S3, or a container of Azure.
struct Bucket {
  std::string name;
  /// Azure only: the URL's host in lower case, such as "account.dfs.core.windows.net". Empty for az://, whose account
  /// comes from the environment.
  std::string host;
};

enum class Outcome : uint8_t {
  kDone,
  kMissing,          // There is no such object or upload. A missing bucket is kRefused.
  kConditionFailed,  // The condition of a put does not hold.
  kTryAgain,         // No answer, throttling or a passing fault. The request may have taken effect.
  kRefused,          // It did not take effect, and would not on a second try.
};

/// The result of one attempt at a request.
struct Answer {
  Outcome outcome = Outcome::kDone;
  /// Why the request failed, in lower case and on one line. It never holds a key, a token or a signature.
  std::string cause;
  /// The delay that the reply's Retry-After header asks for, or 0.
  int64_t retry_after_millis = 0;
};

/// An object or a folder in a listing.
struct ObjectInfo {
  /// The path from the top of the bucket, with no '/' at either end.
  std::string key;
  bool is_folder = false;
  int64_t size = 0;
  int64_t modified_micros = 0;
  /// The ETag without quotes, spelled alike in listings and replies.
  std::string tag;
};

struct Download {
  /// Exactly the requested bytes, as far as the object has them. A truncated body gives kTryAgain instead.
  std::string bytes;
  int64_t modified_micros = 0;
  std::string tag;
  /// The store's own clock, from the reply's Date header. 0 if the reply has none.
  int64_t now_micros = 0;
};

struct ByteRange {
  int64_t offset = 0;
  /// The number of bytes, which must be positive.
  int64_t size = 0;
};

struct PutCondition {
  bool if_absent = false;
  /// If not empty, the object must exist and have this ETag.
  std::string if_tag;
};

struct ListRequest {
  /// Only keys with this prefix are listed. It need not end with '/'.
  std::string prefix;
  /// Keys up to and including this one may be skipped. A client that cannot skip them returns them anyway.
  std::string start_after;
  /// If false, all keys that continue past the next '/' are returned as one folder.
  bool is_recursive = false;
  /// The most objects in a page, or 0 for the store's default.
  int page_size = 0;
  std::string page_token;
};

struct ListPage {
  /// The objects, in any order. A folder may appear twice. The marker of an empty folder is returned as that folder,
  /// even if it is the prefix itself.
  std::vector<ObjectInfo> objects;
  /// The token for the next page, or "" on the last page. Any page may have no objects.
  std::string next_token;
};

/// A client for one bucket. Each call is a single attempt with a time limit, and the caller retries. Thread-safe.
class ObjectClient {
 public:
  virtual ~ObjectClient() = default;

  /// Identifies the server and the account, without any secrets.
  virtual std::string Endpoint() const = 0;

  /// A range that starts beyond the end is kDone, with no bytes.
  virtual Answer Get(const std::string& key, std::optional<ByteRange> range, Download& download) = 0;
  virtual Answer Put(const std::string& key, std::string_view bytes, const PutCondition& condition,
                     std::string& tag) = 0;
  virtual Answer List(const ListRequest& request, ListPage& page) = 0;
  virtual Answer Delete(const std::string& key) = 0;
  /// Copies on the server's side, and may refuse to overwrite. On any failure, the caller copies the bytes itself.
  virtual Answer Copy(const std::string& from, const std::string& to) = 0;

  /// Writes a folder marker as the store's other clients do. A folder that exists already is kDone.
  virtual Answer PutFolder(const std::string& key) = 0;
  /// Deletes a folder marker. In a hierarchical namespace, a folder that is not empty stays, which is kDone too.
  virtual Answer DeleteFolder(const std::string& key) = 0;

  /// Gets the properties of a file or a real folder without a listing. This is called only for OneLake.
  virtual Answer Describe(const std::string& /*key*/, ObjectInfo& /*object*/) { return {.outcome = Outcome::kMissing}; }

  /// Asks whether a folder is a shortcut of OneLake. One that does not exist is kDone too.
  virtual Answer FindShortcut(const std::string& /*key*/, bool& /*is_shortcut*/) { return {}; }

  /// A multipart upload. Parts count from 1 and may be sent concurrently. The object appears whole at FinishUpload.
  virtual Answer StartUpload(const std::string& key, std::string& upload) = 0;
  virtual Answer PutPart(const std::string& key, const std::string& upload, int number, std::string_view bytes,
                         std::string& part) = 0;
  virtual Answer FinishUpload(const std::string& key, const std::string& upload,
                              const std::vector<std::string>& parts) = 0;
  virtual Answer AbortUpload(const std::string& key, const std::string& upload) = 0;
};

}  // namespace mlv::storage

/// The entry point of libmlv_s3.so and libmlv_azure.so. It sends no request. If the settings are wrong, it sets `cause`
/// and returns null. The client is never deleted.
extern "C" mlv::storage::ObjectClient* MlvOpenBucket(const mlv::storage::Bucket& bucket, std::string& cause);
