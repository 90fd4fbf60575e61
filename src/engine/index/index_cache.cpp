#include "engine/index/index_cache.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <map>

#include "delta/columns.h"
#include "delta/paths.h"
#include "delta/statistics.h"
#include "duck/database.h"
#include "engine/version.h"
#include "storage/cache_folder.h"

namespace mlv::engine {
namespace {

namespace fs = std::filesystem;

using storage::CacheName;

/// Hashes all that decides which values a data file gives, but for the column types. The properties hold the column
/// mapping and the zone of partition values, and another release may correct how a file is read.
std::string DescribeReading(const delta::Snapshot& table) {
  const delta::Metadata& metadata = table.metadata();
  return CacheName(fmt::format("{} {} {}", ProgramVersion(), metadata.id, metadata.properties));
}

/// Returns the prefix of the names of a data file's indexes, demands and locks. Its first half depends only on the
/// path.
std::string PrefixOfFile(const std::string& reading, const delta::AddFile& file) {
  return CacheName(file.path) + CacheName(fmt::format("{} {} {}", reading, file.size, file.modification_time));
}

/// Side state is in hidden folders of its view, and its indexes must go when the view does.
std::string NameOfFolder(const storage::Place& table) {
  return table.name().starts_with("_mlv") ? CacheName(table.Parent().path()) + table.name() : CacheName(table.path());
}

fs::path WithSuffix(fs::path index, const char* suffix) { return index += suffix; }

std::vector<fs::path> EntriesOf(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code failure;
  for (fs::directory_iterator entry(folder, failure), end; !failure && entry != end; entry.increment(failure))
    paths.push_back(entry->path());
  return paths;
}

void WriteDemand(const fs::path& index, const IndexDemand& demand) {
  std::ofstream file(WithSuffix(index, ".demand"));
  file << demand.scans;
  for (const std::string& column : demand.columns) file << ' ' << std::quoted(column);
}

IndexDemand ReadDemand(const fs::path& index) {
  IndexDemand demand;
  std::ifstream file(WithSuffix(index, ".demand"));
  file >> demand.scans;
  demand.scans = std::clamp<int64_t>(demand.scans, 0, INT32_MAX);
  for (std::string column; file >> std::quoted(column);) demand.columns.insert(column);
  return demand;
}

}  // namespace

std::string NameInIndex(const Field& physical_column) {
  return fmt::format("{} {}", physical_column.name, physical_column.type.ToSql());
}

bool IsLargeFile(const delta::AddFile& file, const duck::Database& database) {
  return delta::EstimateRows({&file, 1}) >= database.options().thresholds.indexed_file_rows;
}

std::string KeyOfFile(const delta::Snapshot& table, const delta::AddFile& file) {
  return fmt::format("{} {} {}", delta::FileKey(table.location(), file.path, file.deletion_vector), file.size,
                     file.modification_time);
}

IndexCache::IndexCache(const duck::Database& database, const storage::Place& table)
    : root_(database.options().index_folder.empty() ? storage::CacheFolder("indexes-1")
                                                    : fs::path(database.options().index_folder)),
      folder_(root_.empty() ? fs::path() : fs::absolute(root_) / NameOfFolder(table)) {}

fs::path IndexCache::PathOf(const delta::Snapshot& table, const delta::AddFile& file, const std::string& key) const {
  // Without a cache, no file of the working folder must be taken for an index.
  if (folder_.empty()) return {};
  return folder_ / fmt::format("{}-{}", PrefixOfFile(DescribeReading(table), file), CacheName(key));
}

fs::path IndexCache::PathOf(const delta::Snapshot& table, const std::string& name) const {
  return folder_.empty() ? fs::path() : folder_ / fmt::format("{}-{}", DescribeReading(table), name);
}

std::vector<fs::path> IndexCache::FindEntries(const delta::Snapshot& table, const std::string& start) const {
  if (folder_.empty()) return {};
  const std::string prefix = PathOf(table, start).string();
  std::vector<fs::path> entries = EntriesOf(folder_);
  std::erase_if(entries,
                [&](const fs::path& path) { return !path.string().starts_with(prefix) || path.has_extension(); });
  std::ranges::sort(entries, std::greater());
  return entries;
}

bool IndexCache::Prepare() const {
  return storage::PreparePrivateFolder(root_) && storage::PreparePrivateFolder(folder_);
}

// Two concurrent writers may lose one of their counts, which only delays the index.
IndexDemand IndexCache::AddDemand(const fs::path& index, const IndexDemand& more) const {
  if (!Prepare()) return {};
  IndexDemand demand = ReadDemand(index);
  demand.scans += more.scans;
  demand.columns.insert(more.columns.begin(), more.columns.end());
  WriteDemand(index, demand);
  return demand;
}

void IndexCache::Build(const fs::path& index, uint64_t bytes, const std::function<bool(const fs::path&)>& write) const {
  if (!Prepare()) return;
  const auto lock = storage::Place::Parse(WithSuffix(index, ".lock").string()).TryAcquire();
  if (!lock) return;
  WriteDemand(index, {.columns = ReadDemand(index).columns});
  if (!MakeRoom(bytes)) return;
  // The next build overwrites the draft of one that was killed.
  const fs::path draft = WithSuffix(index, ".draft");
  std::error_code ignored;
  if (write(draft)) fs::rename(draft, index, ignored);
  fs::remove(draft, ignored);
}

void IndexCache::NoteUse(const fs::path& index) {
  std::error_code ignored;
  fs::last_write_time(index, fs::file_time_type::clock::now(), ignored);
}

void IndexCache::Remove(const fs::path& index) {
  std::error_code ignored;
  for (const char* suffix : {"", ".demand", ".lock", ".draft"}) fs::remove(WithSuffix(index, suffix), ignored);
}

// The indexes of all tables may take a quarter of the space that would be free without them.
bool IndexCache::MakeRoom(uint64_t bytes) const {
  std::vector<std::tuple<fs::file_time_type, uint64_t, fs::path>> entries;
  uint64_t total = 0;
  std::error_code failure;
  for (const fs::path& table : EntriesOf(root_)) {
    for (const fs::path& path : EntriesOf(table)) {
      const uint64_t size = fs::file_size(path, failure);
      if (failure) continue;
      entries.emplace_back(fs::last_write_time(path, failure), size, path);
      total += size;
    }
  }
  const uint64_t limit = (fs::space(root_, failure).available + total) / 4;
  if (failure || bytes > limit) return false;
  std::ranges::sort(entries);
  const auto now = fs::file_time_type::clock::now();
  for (const auto& [used, size, path] : entries) {
    // If indexes in daily use could evict each other, each would be built again and again.
    const bool must_go = total + bytes > limit && now - used > std::chrono::days(2);
    if (!must_go && now - used < std::chrono::days(30)) break;
    fs::remove(path, failure);
    if (path.parent_path() != folder_) fs::remove(path.parent_path(), failure);
    total -= size;
  }
  return total + bytes <= limit;
}

void IndexCache::KeepOnly(const delta::Snapshot& table, std::optional<std::span<const delta::AddFile>> also) const {
  if (!also) KeepSideStateOf(table.location());
  const std::vector<fs::path> entries = EntriesOf(folder_);
  if (entries.empty()) return;
  const std::string reading = DescribeReading(table);
  std::set<std::string> kept;
  if (also) kept.insert(reading);
  for (const auto files : {std::span(table.files()), also.value_or(std::span<const delta::AddFile>())}) {
    for (const delta::AddFile& file : files) kept.insert(PrefixOfFile(reading, file));
  }
  std::error_code ignored;
  for (const fs::path& path : entries) {
    const std::string name = path.filename().string();
    if (!kept.contains(name.substr(0, name.find('-')))) fs::remove(path, ignored);
  }
}

std::vector<fs::path> IndexCache::FindFolders(const char* suffix) const {
  std::vector<fs::path> folders = folder_.empty() ? std::vector<fs::path>() : EntriesOf(folder_.parent_path());
  std::erase_if(folders,
                [&](const fs::path& folder) { return !folder.string().starts_with(folder_.string() + suffix); });
  return folders;
}

void IndexCache::KeepSideStateOf(const storage::Place& view) const {
  std::error_code ignored;
  for (const fs::path& folder : FindFolders("_")) {
    std::set<std::string> kept;
    for (const storage::Entry& file : view.Child(folder.string().substr(folder_.string().size())).List())
      kept.insert(CacheName(file.name));
    for (const fs::path& path : EntriesOf(folder)) {
      if (!kept.contains(path.filename().string().substr(0, CacheName("").size()))) fs::remove(path, ignored);
    }
  }
}

void IndexCache::Clear() const {
  std::error_code ignored;
  for (const fs::path& folder : FindFolders("")) fs::remove_all(folder, ignored);
}

std::vector<IndexSummary> IndexCache::List(const delta::Snapshot& table) const {
  std::map<std::string, IndexSummary> by_key;
  for (const fs::path& path : EntriesOf(folder_)) {
    std::error_code gone;
    const auto size = static_cast<int64_t>(fs::file_size(path, gone));
    if (gone) continue;
    const std::string name = path.filename().string();
    IndexSummary& summary = by_key[name.substr(name.find('-') + 1)];
    ++summary.files;
    summary.bytes += size;
  }
  std::vector<IndexSummary> summaries;
  const Schema physical = delta::PhysicalSchema(table.metadata());
  for (size_t column = 0; column < physical.size(); ++column) {
    const auto found = by_key.find(CacheName(NameInIndex(physical[column])));
    if (found != by_key.end()) summaries.emplace_back(found->second).key = table.schema()[column].name;
  }
  return summaries;
}

}  // namespace mlv::engine
