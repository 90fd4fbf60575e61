#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "delta/snapshot.h"
#include "storage/place.h"

namespace mlv::duck {
class Database;
}

// Indexes are kept in the user's cache, with a folder for each table. Each is of one data file, which never changes, so
// none can go stale. Processes share them, and any may be deleted at any time. Where the cache cannot be written there
// are no indexes, and nothing fails.
namespace mlv::engine {

/// The indexes of one table on one key.
struct IndexSummary {
  std::string key;
  int64_t files = 0;
  int64_t bytes = 0;
};

/// The scans that an index would have saved so far.
struct IndexDemand {
  int64_t scans = 0;
  /// The columns that those scans read, as NameInIndex gives them.
  std::set<std::string> columns;
};

/// Names a column of a table in a way that outlasts renaming it, and changes with its type.
std::string NameInIndex(const Field& physical_column);

/// Whether the file has enough rows to be worth an index.
bool IsLargeFile(const delta::AddFile& file, const duck::Database& database);

/// Identifies the live rows of a data file in caches: its path, deletion vector, size and modification time.
std::string KeyOfFile(const delta::Snapshot& table, const delta::AddFile& file);

/// One table's folder in the cache: its indexes, their demands, and other entries about its data files.
class IndexCache {
 public:
  IndexCache(const duck::Database& database, const storage::Place& table);

  /// Returns the path of the index of a data file on the column `key`, whether or not it exists.
  std::filesystem::path PathOf(const delta::Snapshot& table, const delta::AddFile& file, const std::string& key) const;

  /// Returns the path of an entry that is about the table as a whole.
  std::filesystem::path PathOf(const delta::Snapshot& table, const std::string& name) const;
  /// Returns the paths of the table-wide entries whose names begin with `start`, in descending order of name.
  std::vector<std::filesystem::path> FindEntries(const delta::Snapshot& table, const std::string& start) const;

  /// Adds to the demand for an index, and returns the sum.
  IndexDemand AddDemand(const std::filesystem::path& index, const IndexDemand& more) const;
  /// Calls `write` to fill a draft, which becomes the index unless `write` returns false, and resets the demand. Does
  /// nothing while another thread or process is building that index. Writes nothing if `bytes` more would not fit.
  void Build(const std::filesystem::path& index, uint64_t bytes,
             const std::function<bool(const std::filesystem::path&)>& write) const;
  /// Marks an index as just used. The least recently used indexes are evicted first.
  static void NoteUse(const std::filesystem::path& index);
  static void Remove(const std::filesystem::path& index);

  /// Deletes the indexes of all data files but the table's own and `also`. If `also` is not given, it also deletes the
  /// table-wide entries, and the indexes of files of side state that are gone.
  void KeepOnly(const delta::Snapshot& table, std::optional<std::span<const delta::AddFile>> also = {}) const;
  void Clear() const;

  std::vector<IndexSummary> List(const delta::Snapshot& table) const;

  /// Callers that write an entry without Build use these two. Prepare creates the table's folder, and MakeRoom evicts
  /// old entries until `bytes` more fit. Each returns false if it fails.
  bool Prepare() const;
  bool MakeRoom(uint64_t bytes) const;

 private:
  /// Returns the cache's folders whose names start with the name of the table's folder followed by `suffix`.
  std::vector<std::filesystem::path> FindFolders(const char* suffix) const;
  void KeepSideStateOf(const storage::Place& view) const;

  std::filesystem::path root_;
  std::filesystem::path folder_;
};

}  // namespace mlv::engine
