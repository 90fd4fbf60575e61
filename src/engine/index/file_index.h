#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/index/index_cache.h"
#include "engine/sources.h"

namespace mlv::engine {

/// A column that could serve as the key of a lookup, with the values that are wanted.
struct LookupKey {
  size_t column = 0;
  std::vector<uint64_t> sorted_hashes;
  /// The share of the rows that these values are expected to have.
  double share = 0;
};

/// Reads and builds the indexes of a table's data files, for lookups that read the same columns.
class FileIndexes {
 public:
  FileIndexes(const DeltaSource& source, std::vector<size_t> columns, duck::Database& database);

  enum class Outcome : uint8_t { kFound, kNoIndex, kTooManyRows };
  /// Visits the cells of exactly those live rows of the file whose key has one of the hashes. If the outcome is not
  /// kFound, some rows may have been visited, and the caller must discard them.
  Outcome Read(const delta::AddFile& file, const LookupKey& key,
               const std::function<void(int64_t row_number, std::string_view cells)>& visit) const;

  /// Adds `scans` to the demand for the file's index on the column `key`, and builds the index if the demand is now
  /// above `scans_to_wait`. Returns whether a build was attempted.
  bool BuildIfDue(const delta::AddFile& file, size_t key, int64_t scans, int64_t scans_to_wait);

  /// An index serves only a lookup that wants at most this share of the rows.
  double most_share() const { return most_share_; }

 private:
  bool Write(delta::AddFile file, const std::vector<size_t>& covered, const std::filesystem::path& index,
             const std::filesystem::path& draft) const;

  const DeltaSource& source_;
  const delta::Snapshot& table_;
  std::vector<size_t> columns_;
  duck::Database& database_;
  double most_share_;
  IndexCache cache_;
  std::vector<std::string> names_;
  bool has_tidied_ = false;
};

}  // namespace mlv::engine
