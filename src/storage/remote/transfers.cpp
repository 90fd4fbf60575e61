#include "storage/remote/transfers.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "base/error_code.h"
#include "base/parallel.h"
#include "storage/local_store.h"
#include "storage/temporary_folder.h"

namespace mlv::storage {
namespace {

std::string ReadPart(const std::string& path, int64_t offset, int64_t size) {
  std::optional<std::string> bytes = LocalDisk()->ReadRange(path, offset, size);
  if (!bytes || std::ssize(*bytes) != size) throw Error(ErrorCode::kStorage, path + " changed before it was uploaded");
  return *std::move(bytes);
}

bool HasObject(Requests& requests, const std::string& key, int64_t size) {
  return std::ranges::any_of(requests.List({.prefix = key}),
                             [&](const ObjectInfo& object) { return object.key == key && object.size == size; });
}

void UploadParts(Requests& requests, const std::string& path, int64_t size, const std::string& key,
                 const std::string& upload) {
  constexpr int64_t kMostParts = 10'000;
  constexpr size_t kPartsAtOnce = 4;
  ObjectClient& client = requests.client();
  const int64_t part_bytes = std::max(requests.options().part_bytes, (size / kMostParts) + 1);
  std::vector<std::string> parts(static_cast<size_t>((size + part_bytes - 1) / part_bytes));
  ForEachInParallel(parts.size(), kPartsAtOnce, [&](size_t index) {
    const int64_t offset = static_cast<int64_t>(index) * part_bytes;
    const std::string bytes = ReadPart(path, offset, std::min(part_bytes, size - offset));
    requests.Require("write", key,
                     [&] { return client.PutPart(key, upload, static_cast<int>(index) + 1, bytes, parts[index]); });
  });
  // If the reply to a successful FinishUpload was lost, the retry finds no upload, but the object is there.
  if (!requests.Send("write", key, [&] { return client.FinishUpload(key, upload, parts); }) &&
      !HasObject(requests, key, size))
    requests.Fail("write", key, "the store has lost the upload");
}

}  // namespace

void UploadFile(Requests& requests, const std::string& local_path, const std::string& key) {
  const int64_t size = LocalDisk()->Stat(local_path).value_or(FileStatus()).size;
  if (size <= requests.options().part_bytes) {
    requests.Put(key, ReadPart(local_path, 0, size));
    return;
  }
  requests.RequireConditions(key);
  std::string upload;
  requests.Require("write", key, [&] { return requests.client().StartUpload(key, upload); });
  try {
    UploadParts(requests, local_path, size, key, upload);
  } catch (const Error&) {
    requests.client().AbortUpload(key, upload);
    throw;
  }
}

std::optional<std::string> DownloadFile(Requests& requests, const std::string& key, const std::string& local_path) {
  const int64_t part_bytes = requests.options().part_bytes;
  std::optional<Download> part = requests.Get(key, ByteRange{0, part_bytes});
  if (!part) return std::nullopt;
  std::string tag = part->tag;
  std::ofstream file(local_path, std::ios::binary);
  for (int64_t offset = part_bytes; file.write(part->bytes.data(), std::ssize(part->bytes)); offset += part_bytes) {
    if (std::ssize(part->bytes) < part_bytes) break;
    part = requests.Get(key, ByteRange{offset, part_bytes});
    if (!part || (!part->bytes.empty() && part->tag != tag)) requests.Fail("read", key, "it changed meanwhile");
  }
  if (!file.flush()) {
    throw Error(ErrorCode::kStorage,
                fmt::format("cannot write {}: {}", local_path, std::generic_category().message(errno)));
  }
  return tag;
}

bool CopyObject(Requests& requests, const std::string& from, const std::string& to) {
  requests.RequireConditions(to);
  if (requests.Try([&] { return requests.client().Copy(from, to); }).outcome == Outcome::kDone) return true;
  const TemporaryFolder folder;
  const std::string copy = folder.place().Child("copy").path();
  if (!DownloadFile(requests, from, copy)) return false;
  UploadFile(requests, copy, to);
  return true;
}

}  // namespace mlv::storage
