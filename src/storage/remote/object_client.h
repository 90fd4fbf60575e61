#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What LakeViews asks of a cloud's SDK. Each SDK is in a module of its own, under src/cloud, which is loaded when a URL
// first needs it. A module uses nothing of the program but this header, and lets no exception out.
namespace mlv::storage {

/// A bucket of S3, or a container of Azure.
struct Bucket {
  std::string name;
  /// Of Azure: the URL's host, such as "account.dfs.core.windows.net" or "onelake.dfs.fabric.microsoft.com", in lower
  /// case. Empty for az://, whose account is in the environment.
  std::string host;
};

enum class Outcome : uint8_t {
  kDone,
  kMissing,          // There is no such object or upload. A missing bucket is kRefused.
  kConditionFailed,  // The condition of a put does not hold.
  kTryAgain,         // No answer, throttling or a passing fault. The request may have taken effect.
  kRefused,          // It did not take effect, and would not on a second try.
};

struct Answer {
  Outcome outcome = Outcome::kDone;
  /// Unless it is done: the cause, in lower case and on one line. It never holds a key, a token or a signature.
  std::string cause;
  /// From the reply's Retry-After; otherwise 0.
  int64_t retry_after_millis = 0;
};

struct ObjectInfo {
  /// From the top of the bucket, with no '/' at either end.
  std::string key;
  bool is_folder = false;
  int64_t size = 0;
  int64_t modified_micros = 0;
  /// The ETag without quotes, spelled alike in listings and replies.
  std::string tag;
};

struct Download {
  /// Exactly those that were asked for, as far as the object has them. A body that is cut short is kTryAgain.
  std::string bytes;
  int64_t modified_micros = 0;
  std::string tag;
  /// The store's own clock, from the reply's Date; 0 without one.
  int64_t now_micros = 0;
};

struct ByteRange {
  int64_t offset = 0;
  /// Above 0.
  int64_t size = 0;
};

struct PutCondition {
  bool if_absent = false;
  /// Unless empty: the object must exist, and have this tag.
  std::string if_tag;
};

struct ListRequest {
  /// Of the keys. It need not end with '/'.
  std::string prefix;
  /// Keys up to this one are not wanted. A client that cannot skip them may give them all the same.
  std::string start_after;
  /// Without it, what lies beyond the next '/' is given as one folder.
  bool is_recursive = false;
  /// 0 leaves it to the store.
  int page_size = 0;
  std::string page_token;
};

struct ListPage {
  /// In any order, and a folder may come twice. The marker of an empty folder is given as that folder, even where it
  /// is the prefix itself.
  std::vector<ObjectInfo> objects;
  /// Empty on the last page. Any page may have no objects.
  std::string next_token;
};

/// One bucket. Each call is one attempt, with a time limit: ObjectStore does the retrying. Safe to share between
/// threads.
class ObjectClient {
 public:
  virtual ~ObjectClient() = default;

  /// The server and account that it talks to, without secrets.
  virtual std::string Endpoint() const = 0;

  /// A range that starts beyond the end is kDone, with no bytes.
  virtual Answer Get(const std::string& key, std::optional<ByteRange> range, Download& download) = 0;
  virtual Answer Put(const std::string& key, std::string_view bytes, const PutCondition& condition,
                     std::string& tag) = 0;
  virtual Answer List(const ListRequest& request, ListPage& page) = 0;
  virtual Answer Delete(const std::string& key) = 0;
  /// Within the store. It may refuse to replace an object. Unless it is done, the caller copies the bytes itself.
  virtual Answer Copy(const std::string& from, const std::string& to) = 0;

  /// The marker of a folder, as the store's other programs write it. One that exists already is kDone.
  virtual Answer PutFolder(const std::string& key) = 0;
  /// Where folders are real, one that is not empty stays, and that is kDone too.
  virtual Answer DeleteFolder(const std::string& key) = 0;

  /// The file or the real folder of that key, without a listing. Only OneLake is asked this.
  virtual Answer Describe(const std::string& /*key*/, ObjectInfo& /*object*/) { return {.outcome = Outcome::kMissing}; }

  /// Asks whether a folder is a shortcut of OneLake. One that does not exist is kDone too.
  virtual Answer FindShortcut(const std::string& /*key*/, bool& /*is_shortcut*/) { return {}; }

  /// An object in parts, which count from 1 and may come at the same time. It appears whole at the finish.
  virtual Answer StartUpload(const std::string& key, std::string& upload) = 0;
  virtual Answer PutPart(const std::string& key, const std::string& upload, int number, std::string_view bytes,
                         std::string& part) = 0;
  virtual Answer FinishUpload(const std::string& key, const std::string& upload,
                              const std::vector<std::string>& parts) = 0;
  virtual Answer AbortUpload(const std::string& key, const std::string& upload) = 0;
};

}  // namespace mlv::storage

/// What the modules libmlv_s3.so and libmlv_azure.so export. It sends no request. Null, with the `cause`, where the
/// settings are wrong. The client is never deleted.
extern "C" mlv::storage::ObjectClient* MlvOpenBucket(const mlv::storage::Bucket& bucket, std::string& cause);
