#include "engine/embedded/remote_files.h"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>

#include "base/error_code.h"
#include "base/parallel.h"
#include "base/uuid.h"
#include "base/work_folder.h"
#include "delta/paths.h"
#include "duck/database.h"
#include "duck/shared_objects.h"
#include "engine/file_origin.h"
#include "engine/index/index_cache.h"
#include "storage/remote/gateway.h"

namespace mlv::engine {
namespace {

/// Fetching a file of this size takes about as long as requesting its footer and then a column.
constexpr int64_t kLargestCopiedFile = int64_t{4} << 20U;
constexpr int64_t kMostCopiedBytes = int64_t{128} << 20U;
constexpr size_t kMostFetchedFooters = 200;

/// A remote file's copy in this process's work folder. DuckDB cannot read the cache, whose entries may vanish at any
/// time.
class LocalCopy {
 public:
  LocalCopy(std::shared_ptr<const WorkFolder> folder, std::string_view bytes)
      : folder_(std::move(folder)), path_(folder_->path() / (NewUuid() + ".parquet")) {
    is_whole_ = static_cast<bool>((std::ofstream(path_, std::ios::binary) << bytes).flush());
  }
  ~LocalCopy() {
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
  }
  LocalCopy(const LocalCopy&) = delete;
  LocalCopy& operator=(const LocalCopy&) = delete;

  bool is_whole() const { return is_whole_; }
  std::string path() const { return path_; }

 private:
  std::shared_ptr<const WorkFolder> folder_;
  std::filesystem::path path_;
  bool is_whole_ = false;
};
using LocalCopyPtr = std::shared_ptr<const LocalCopy>;

/// The copies that some source still reads, by the remote file's path. Safe to share between threads.
class LiveCopies {
 public:
  LocalCopyPtr Find(const std::string& remote) const {
    const std::scoped_lock lock(mutex_);
    const auto found = copies_.find(remote);
    return found == copies_.end() ? nullptr : found->second.lock();
  }

  /// Makes a local copy of the bytes. Returns null if it cannot be written, as when the disk is full.
  LocalCopyPtr Add(const std::string& remote, std::string_view bytes) const {
    auto copy = std::make_shared<const LocalCopy>(folder_, bytes);
    if (!copy->is_whole()) return nullptr;
    const std::scoped_lock lock(mutex_);
    copies_[remote] = copy;
    return copy;
  }

  void ForgetUnused() const {
    const std::scoped_lock lock(mutex_);
    std::erase_if(copies_, [](const auto& entry) { return entry.second.expired(); });
  }

 private:
  std::shared_ptr<const WorkFolder> folder_ = std::make_shared<WorkFolder>();
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::weak_ptr<const LocalCopy>> copies_;
};

/// Reads a file from its cache entry, which ends with a checksum. Returns nothing if the entry is missing or damaged.
std::optional<std::string> ReadCachedCopy(const std::filesystem::path& entry, size_t size) {
  std::string bytes(size, '\0');
  std::string checksum;
  std::ifstream file(entry, std::ios::binary);
  if (!(file.read(bytes.data(), std::ssize(bytes)) >> checksum) || checksum != ChecksumText(bytes)) return std::nullopt;
  IndexCache::NoteUse(entry);
  return bytes;
}

/// Fetches the small files of one table.
class Copier {
 public:
  Copier(const delta::Snapshot& table, duck::Database& database)
      : table_(table),
        cache_(database, table.location()),
        live_(std::static_pointer_cast<const LiveCopies>(
            database.objects().Remember("local copies", [] { return std::make_shared<LiveCopies>(); }))) {
    live_->ForgetUnused();
  }

  /// Returns a local copy of the file, or null on failure. The scan then meets the same fault, and reports it.
  LocalCopyPtr Copy(const delta::AddFile& file) try {
    const storage::Place remote = delta::ResolvePath(table_.location(), file.path);
    const std::filesystem::path entry = cache_.PathOf(table_, file, "a copy of the file");
    const std::string key = fmt::format("{} {} {}", remote.path(), file.size, file.modification_time);
    if (LocalCopyPtr known = live_->Find(key)) return known;
    if (const auto cached = ReadCachedCopy(entry, static_cast<size_t>(file.size))) return live_->Add(key, *cached);
    const std::optional<std::string> bytes = remote.store().ReadRange(remote.path(), 0, file.size);
    if (!bytes || std::ssize(*bytes) != file.size) return nullptr;
    std::call_once(has_made_room_, [&] { has_room_ = cache_.Prepare() && cache_.MakeRoom(kMostCopiedBytes); });
    if (has_room_) std::ofstream(entry, std::ios::binary) << *bytes << ChecksumText(*bytes);
    return live_->Add(key, *bytes);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
    return nullptr;
  }

 private:
  const delta::Snapshot& table_;
  IndexCache cache_;
  std::shared_ptr<const LiveCopies> live_;
  std::once_flag has_made_room_;
  bool has_room_ = false;
};

/// Copies the small remote files and prefetches the footers of others. Returns each file's copy, or null if it has
/// none.
std::vector<LocalCopyPtr> FetchAhead(const delta::Snapshot& table, std::span<const delta::AddFile* const> files,
                                     duck::Database& database) {
  std::vector<size_t> copied;
  std::vector<size_t> others;
  int64_t bytes = 0;
  for (size_t index = 0; index < files.size(); ++index) {
    if (delta::ResolvePath(table.location(), files[index]->path).IsLocal()) continue;
    const int64_t size = files[index]->size;
    (size > 0 && size <= kLargestCopiedFile && (bytes += size) <= kMostCopiedBytes ? copied : others).push_back(index);
  }
  std::vector<LocalCopyPtr> copies(files.size());
  others.resize(std::min(others.size(), kMostFetchedFooters));
  ForEachInParallel(others.size(), storage::kRequestsAtOnce, [&](size_t index) {
    const delta::AddFile& file = *files[others[index]];
    storage::FetchFooter(delta::ResolvePath(table.location(), file.path), file.size);
  });
  if (copied.empty()) return copies;
  try {
    Copier copier(table, database);
    ForEachInParallel(copied.size(), storage::kRequestsAtOnce,
                      [&](size_t index) { copies[copied[index]] = copier.Copy(*files[copied[index]]); });
  } catch (const Error& error) {
    // Without a temporary folder, DuckDB reads the files where they are.
    if (error.code() == ErrorCode::kCancelled) throw;
  }
  return copies;
}

}  // namespace

std::vector<std::string> PathsForScan(const DeltaSource& source, std::span<const delta::AddFile* const> files,
                                      duck::Database& database) {
  const delta::Snapshot& table = *source.snapshot();
  const auto copies = std::make_shared<const std::vector<LocalCopyPtr>>(
      table.location().IsLocal() ? std::vector<LocalCopyPtr>(files.size()) : FetchAhead(table, files, database));
  if (!table.location().IsLocal()) database.objects().Keep(copies, source.lifetime());
  std::vector<std::string> paths;
  for (const LocalCopyPtr& copy : *copies)
    paths.push_back(copy ? copy->path() : delta::PathForQuery(table.location(), *files[paths.size()], database));
  return paths;
}

std::vector<std::optional<std::string>> ReadWholeFiles(const DeltaSource& source,
                                                       std::span<const delta::AddFile* const> files,
                                                       duck::Database& database) {
  const delta::Snapshot& table = *source.snapshot();
  std::vector<std::optional<std::string>> contents;
  for (const LocalCopyPtr& copy : FetchAhead(table, files, database)) {
    const storage::Place file =
        copy ? storage::Place::Parse(copy->path()) : delta::ResolvePath(table.location(), files[contents.size()]->path);
    contents.push_back(file.IsLocal() ? file.Read() : std::nullopt);
  }
  return contents;
}

}  // namespace mlv::engine
