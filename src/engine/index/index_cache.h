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
  /// The columns that they read, as NameInIndex gives them.
  std::set<std::string> columns;
};

/// Names a column of a table in a way that outlasts renaming it, and changes with its type.
std::string NameInIndex(const Field& physical_column);

class IndexCache {
 public:
  IndexCache(const duck::Database& database, const storage::Place& table);

  /// The place of the index of a data file on a column, whether or not it exists.
  std::filesystem::path PathOf(const delta::Snapshot& table, const delta::AddFile& file, const std::string& key) const;

  /// The place of an entry that is about the table as a whole.
  std::filesystem::path PathOf(const delta::Snapshot& table, const std::string& name) const;
  /// Those whose names start so, from the last in the alphabet.
  std::vector<std::filesystem::path> FindEntries(const delta::Snapshot& table, const std::string& start) const;

  /// Adds to the demand for an index, and returns the sum.
  IndexDemand AddDemand(const std::filesystem::path& index, const IndexDemand& more) const;
  /// Has `write` fill a file, which then becomes the index unless it returns false. The demand starts again from 0. It
  /// does nothing while another thread or process is building that index, or if `bytes` more would not fit.
  void Build(const std::filesystem::path& index, uint64_t bytes,
             const std::function<bool(const std::filesystem::path&)>& write) const;
  /// The indexes that were used longest ago are the first to be evicted.
  static void NoteUse(const std::filesystem::path& index);
  static void Remove(const std::filesystem::path& index);

  /// Deletes the indexes of all data files but the table's own and `also`. Without that list, it also deletes the
  /// entries about the whole table, and the indexes of files of side state that are gone.
  void KeepOnly(const delta::Snapshot& table, std::optional<std::span<const delta::AddFile>> also = {}) const;
  void Clear() const;

  std::vector<IndexSummary> List(const delta::Snapshot& table) const;

  /// For those who write an entry themselves. These make the folder, and evict others; false if that is not enough.
  bool Prepare() const;
  bool MakeRoom(uint64_t bytes) const;

 private:
  /// Removes those whose names start with that of the table's folder and then `suffix`.
  std::vector<std::filesystem::path> FindFolders(const char* suffix) const;
  void KeepSideStateOf(const storage::Place& view) const;

  std::filesystem::path root_;
  std::filesystem::path folder_;
};

}  // namespace mlv::engine
