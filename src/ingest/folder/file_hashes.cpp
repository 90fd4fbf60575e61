#include "ingest/folder/file_hashes.h"

#include <fmt/format.h>

#include "base/calendar.h"
#include "base/clock.h"
#include "base/parallel.h"
#include "base/uuid.h"
#include "lake/hashes.h"
#include "lake/taken_rows.h"

namespace mlv::ingest {
namespace {

/// Empty for a file that changed so lately that it could change again within the same tick of its times.
std::string StampOf(const storage::FileStatus& status) {
  if (!status.tag.empty()) return status.tag;
  const bool has_whole_seconds = status.changed_micros % kMicrosPerSecond == 0;
  const int64_t tick = has_whole_seconds ? 2 * kMicrosPerSecond : 20 * kMicrosPerMilli;
  if (status.changed_micros > NowMicros() - tick) return {};
  return fmt::format("{} {}", status.modified_micros, status.changed_micros);
}

}  // namespace

FileHashes::FileHashes(const storage::Place& view) : cache_(lake::FolderOfTaken(view).Child(kCacheName)) {
  try {
    for (lake::ListedFile& file : lake::DecodeFileList(cache_.Read().value_or("[]"), cache_.path())) {
      cached_[file.path] = std::move(file);
    }
  } catch (const Error&) {
    cached_.clear();
  }
}

const std::string& FileHashes::Of(const FoundFile& file) {
  if (const auto known = used_.find(file.path); known != used_.end()) return known->second.hash;
  lake::ListedFile entry{.path = file.path, .size = file.status.size, .stamp = StampOf(file.status)};
  const auto cached = cached_.find(file.path);
  const bool is_known = cached != cached_.end() && !entry.stamp.empty() && cached->second.stamp == entry.stamp &&
                        cached->second.size == entry.size;
  entry.hash = is_known ? cached->second.hash
                        : lake::HashContent(storage::Place::Parse(LocalPaths({&file, 1}).front()), entry.size);
  has_new_ = has_new_ || !is_known;
  return used_.emplace(file.path, std::move(entry)).first->second.hash;
}

bool FileHashes::IsNew(const FoundFile& file) {
  const auto cached = cached_.find(file.path);
  return cached == cached_.end() || cached->second.hash != Of(file);
}

std::vector<std::string> FileHashes::LocalPaths(std::span<const FoundFile> files) {
  std::vector<std::string> paths;
  std::vector<size_t> missing;
  for (const FoundFile& file : files) {
    if (file.place.IsLocal() || fetched_.contains(file.path)) {
      paths.push_back(file.place.IsLocal() ? file.place.path() : fetched_.at(file.path));
      continue;
    }
    if (!downloads_) downloads_.emplace();
    missing.push_back(paths.size());
    paths.push_back(downloads_->place().Child(NewUuid()).path());
  }
  ForEachInParallel(missing.size(), storage::kRequestsAtOnce, [&](size_t index) {
    const storage::Place& file = files[missing[index]].place;
    if (!file.store().Fetch(file.path(), paths[missing[index]]))
      throw Error(ErrorCode::kPathNotFound, "there is no file " + file.path());
  });
  for (const size_t index : missing) fetched_[files[index].path] = paths[index];
  return paths;
}

void FileHashes::Save() const {
  if (!has_new_ || !cache_.Parent().Exists()) return;
  std::vector<lake::ListedFile> files;
  files.reserve(used_.size());
  for (const auto& [path, file] : used_) files.push_back(file);
  try {
    cache_.Replace(lake::EncodeFileList(files));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next refresh computes the hashes again
  }
}

}  // namespace mlv::ingest
