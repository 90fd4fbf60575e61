#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/index/index_cache.h"

namespace mlv::engine {

struct RowHash {
  uint64_t low = 0;
  uint64_t high = 0;
  bool operator==(const RowHash&) const = default;
};

/// The hash of each row of one data file, in order.
struct FileHashes {
  uint64_t seed = 0;
  std::vector<RowHash> rows;
};

/// The files that one reload adds are those that the next removes. So their hashes are kept beside the table's indexes,
/// and the next comparison reads only one side.
class RowHashCache {
 public:
  RowHashCache(const delta::Snapshot& table, const std::set<size_t>& columns, const duck::Database& database);

  /// Whether the file's hashes may be cached: it is large, and has no deletion vector.
  bool Suits(const delta::AddFile& file) const;
  /// Returns the file's cached hashes, or nothing if they are missing or damaged.
  std::optional<FileHashes> Read(const delta::AddFile& file) const;
  void Write(const delta::AddFile& file, const FileHashes& hashes) const;

 private:
  const delta::Snapshot& table_;
  IndexCache cache_;
  const duck::Database& database_;
  std::string key_ = "hashes";
};

}  // namespace mlv::engine
