#include <azure/core/base64.hpp>
#include <azure/core/io/body_stream.hpp>
#include <azure/core/uuid.hpp>
#include <azure/storage/blobs/block_blob_client.hpp>
#include <chrono>
#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "cloud/azure/account.h"
#include "cloud/azure/connection.h"
#include "cloud/replies.h"
#include "storage/remote/object_client.h"

namespace mlv::cloud::azure {
namespace {

namespace blobs = Azure::Storage::Blobs;
using storage::Answer;
using storage::Outcome;

/// The metadata key by which the Blob API marks a real directory, and Hadoop marks a folder in a flat namespace.
constexpr const char* kFolderMark = "hdi_isfolder";

bool IsFolder(const Azure::Storage::Metadata& metadata) {
  const auto found = metadata.find(kFolderMark);
  return found != metadata.end() && LowerCase(found->second) == "true";
}

std::string TagOf(const Azure::ETag& tag) { return tag.HasValue() ? Unquoted(tag.ToString()) : ""; }

int64_t MicrosOf(const Azure::DateTime& time) {
  return Micros(static_cast<std::chrono::system_clock::time_point>(time));
}

int64_t ClockOf(const Azure::Core::Http::RawResponse& response) {
  const auto found = response.GetHeaders().find("date");
  if (found == response.GetHeaders().end()) return 0;
  return MicrosOf(Azure::DateTime::Parse(found->second, Azure::DateTime::DateFormat::Rfc1123));
}

Azure::Core::IO::MemoryBodyStream BodyOf(std::string_view bytes) {
  return Azure::Core::IO::MemoryBodyStream(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
}

std::string ReadAll(Azure::Core::IO::BodyStream& body) {
  std::string bytes(body.Length(), '\0');
  bytes.resize(body.ReadToCount(reinterpret_cast<uint8_t*>(bytes.data()), bytes.size()));
  return bytes;
}

Answer ReadPage(const auto& result, storage::ListPage& page) {
  // The SDK reads any other document as an empty listing.
  if (result.BlobContainerName.empty() && result.ServiceEndpoint.empty() && result.Blobs.empty() &&
      page.objects.empty()) {
    return {.outcome = Outcome::kRefused, .cause = "the server's reply is not a listing of Azure Storage"};
  }
  page.next_token = result.NextPageToken.ValueOr("");
  for (const blobs::Models::BlobItem& blob : result.Blobs) {
    storage::ObjectInfo& info = page.objects.emplace_back(Listed(blob.Name));
    info.is_folder = info.is_folder || IsFolder(blob.Details.Metadata);
    info.size = blob.BlobSize;
    info.modified_micros = MicrosOf(blob.Details.LastModified);
    info.tag = TagOf(blob.Details.ETag);
  }
  return {};
}

/// All blocks of a blob need names of one length.
std::string BlockName(const std::string& upload, int number) {
  const std::string name = upload + std::to_string(100'000 + number);
  return Azure::Core::Convert::Base64Encode({name.begin(), name.end()});
}

class ContainerClient final : public storage::ObjectClient {
 public:
  explicit ContainerClient(const storage::Bucket& bucket) : connection_(FindAccount(bucket.host), bucket.name) {}

  std::string Endpoint() const override { return connection_.endpoint(); }

  Answer Get(const std::string& key, std::optional<storage::ByteRange> range, storage::Download& download) override {
    download = {};
    blobs::DownloadBlobOptions options;
    if (range) options.Range = Azure::Core::Http::HttpRange{.Offset = range->offset, .Length = range->size};
    return connection_.Send([&]() -> Answer {
      const auto reply = Blob(key).Download(options);
      if (IsFolder(reply.Value.Details.Metadata)) return {.outcome = Outcome::kMissing, .cause = "it is a folder"};
      download = {.bytes = ReadAll(*reply.Value.BodyStream),
                  .modified_micros = MicrosOf(reply.Value.Details.LastModified),
                  .tag = TagOf(reply.Value.Details.ETag),
                  .now_micros = ClockOf(*reply.RawResponse)};
      const bool is_partial = reply.RawResponse->GetHeaders().contains("content-range");
      return KeepRange(download.bytes, reply.Value.BodyStream->Length(), is_partial, range);
    });
  }

  Answer Put(const std::string& key, std::string_view bytes, const storage::PutCondition& condition,
             std::string& tag) override {
    blobs::UploadBlockBlobOptions options;
    if (condition.if_absent) options.AccessConditions.IfNoneMatch = Azure::ETag::Any();
    if (!condition.if_tag.empty()) options.AccessConditions.IfMatch = Azure::ETag(Quoted(condition.if_tag));
    Answer answer = Call([&] {
      auto body = BodyOf(bytes);
      tag = TagOf(Blob(key).Upload(body, options).Value.ETag);
    });
    if (answer.outcome == Outcome::kMissing) {
      answer.outcome = condition.if_tag.empty() ? Outcome::kRefused : Outcome::kConditionFailed;
    }
    return answer;
  }

  // The service's startFrom is too new to rely on, so `start_after` is left to the caller.
  Answer List(const storage::ListRequest& request, storage::ListPage& page) override {
    page = {};
    blobs::ListBlobsOptions options;
    options.Include = blobs::Models::ListBlobsIncludeFlags::Metadata;
    if (!request.prefix.empty()) options.Prefix = request.prefix;
    if (request.page_size > 0) options.PageSizeHint = request.page_size;
    if (!request.page_token.empty()) options.ContinuationToken = request.page_token;
    const Answer answer = connection_.Send([&] {
      if (request.is_recursive) return ReadPage(connection_.container().ListBlobs(options), page);
      const auto result = connection_.container().ListBlobsByHierarchy("/", options);
      for (const std::string& folder : result.BlobPrefixes) page.objects.push_back(Listed(folder));
      return ReadPage(result, page);
    });
    // In a hierarchical namespace, the prefix may be in a folder that does not exist.
    return answer.outcome == Outcome::kMissing ? Answer{} : answer;
  }

  Answer Delete(const std::string& key) override {
    return Call([&] { Blob(key).Delete(); });
  }

  // The target is empty while a copy is pending, and stays so if the copy is aborted. So no object is ever replaced.
  Answer Copy(const std::string& from, const std::string& to) override {
    constexpr int kMostPolls = 10;
    blobs::StartBlobCopyFromUriOptions options;
    options.AccessConditions.IfNoneMatch = Azure::ETag::Any();
    return connection_.Send([&]() -> Answer {
      auto copy = Blob(to).StartCopyFromUri(Blob(from).GetUrl(), options);
      const auto headers = copy.GetRawResponse().GetHeaders();
      if (headers.at("x-ms-copy-status") == "success") return {};
      for (int poll = 0; poll < kMostPolls && !copy.IsDone(); ++poll) {
        std::this_thread::sleep_for(std::chrono::milliseconds(50 * poll));
        copy.Poll();
      }
      if (copy.HasValue()) return {};
      if (!copy.IsDone()) Blob(to).AbortCopyFromUri(headers.at("x-ms-copy-id"));
      return {.outcome = Outcome::kRefused, .cause = "the store has not finished the copy"};
    });
  }

  Answer Describe(const std::string& key, storage::ObjectInfo& object) override {
    return Call([&] {
      const blobs::Models::BlobProperties found = Blob(key).GetProperties().Value;
      object = {.key = key,
                .is_folder = IsFolder(found.Metadata),
                .size = found.BlobSize,
                .modified_micros = MicrosOf(found.LastModified),
                .tag = TagOf(found.ETag)};
    });
  }

  Answer FindShortcut(const std::string& key, bool& is_shortcut) override {
    return connection_.FindShortcut(key, is_shortcut);
  }

  Answer PutFolder(const std::string& key) override {
    blobs::UploadBlockBlobOptions options;
    options.Metadata[kFolderMark] = "true";
    options.AccessConditions.IfNoneMatch = Azure::ETag::Any();
    Answer answer = Call([&] {
      auto body = BodyOf("");
      Blob(key).Upload(body, options);
    });
    if (answer.outcome == Outcome::kDone || answer.outcome == Outcome::kTryAgain) return answer;
    // OneLake refuses to make the folders that it manages, such as Tables, though they exist.
    Answer found = FindFolder(key);
    if (found.outcome == Outcome::kDone || found.outcome == Outcome::kTryAgain) return found;
    return {.outcome = Outcome::kRefused, .cause = answer.cause};
  }

  Answer DeleteFolder(const std::string& key) override {
    Answer answer = FindFolder(key);
    if (answer.outcome == Outcome::kDone) answer = Delete(key);
    return answer.outcome == Outcome::kMissing ? Answer{} : answer;
  }

  // Blocks need no start, and the service discards those that are never committed.
  Answer StartUpload(const std::string& /*key*/, std::string& upload) override {
    upload = Azure::Core::Uuid::CreateUuid().ToString();
    return {};
  }

  Answer AbortUpload(const std::string& /*key*/, const std::string& /*upload*/) override { return {}; }

  Answer PutPart(const std::string& key, const std::string& upload, int number, std::string_view bytes,
                 std::string& part) override {
    return Call([&] {
      auto body = BodyOf(bytes);
      part = BlockName(upload, number);
      Blob(key).StageBlock(part, body);
    });
  }

  Answer FinishUpload(const std::string& key, const std::string& /*upload*/,
                      const std::vector<std::string>& parts) override {
    return Call([&] { Blob(key).CommitBlockList(parts); });
  }

 private:
  blobs::BlockBlobClient Blob(const std::string& key) const { return connection_.container().GetBlockBlobClient(key); }

  /// Makes SDK calls that succeed unless they throw.
  Answer Call(const std::function<void()>& requests) {
    return connection_.Send([&] {
      requests();
      return Answer{};
    });
  }

  /// Returns kDone if `key` is a folder, and kMissing if it is a file or does not exist.
  Answer FindFolder(const std::string& key) {
    storage::ObjectInfo object;
    Answer answer = Describe(key, object);
    if (answer.outcome != Outcome::kDone || object.is_folder) return answer;
    return {.outcome = Outcome::kMissing, .cause = "it is a file"};
  }

  Connection connection_;
};

}  // namespace
}  // namespace mlv::cloud::azure

extern "C" [[gnu::visibility("default")]] mlv::storage::ObjectClient* MlvOpenBucket(const mlv::storage::Bucket& bucket,
                                                                                    std::string& cause) try {
  return new mlv::cloud::azure::ContainerClient(bucket);
} catch (const std::exception& error) {
  cause = error.what();
  return nullptr;
}
