#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "delta/changes.h"
#include "duck/fwd.h"
#include "duck/row_buffer.h"
#include "engine/index/index_cache.h"

// A writer that rewrites a file to change a few rows would cost the table its indexes each time. So the cache keeps the
// rows in which the new files differ from the old ones, and the old files' indexes go on serving.
namespace mlv::engine {

/// The difference between rewritten files and the older ones that have indexes. As multisets, the rows of the current
/// files = the rows of the base files + the added rows - the removed rows.
class FileRewrite {
 public:
  /// Returns the newest cached rewrite whose current files are all among `files`, or null.
  static std::shared_ptr<const FileRewrite> Find(const delta::Snapshot& table, std::span<const delta::AddFile> files,
                                                 duck::Database& database);

  /// Caches the rewrite that leads to the files after the change, if a large file was rewritten and few rows differ.
  /// `added` and `removed` hold the true change, in the table's `columns`.
  static void Record(const delta::TableChange& change, const std::vector<size_t>& columns, const duck::RowBuffer& added,
                     const duck::RowBuffer& removed, duck::Database& database);

  const std::vector<delta::AddFile>& base() const { return base_; }
  /// Whether all base files still exist, which is needed to build their indexes.
  bool HasBaseFiles(const delta::Snapshot& table) const;
  bool Covers(const delta::Snapshot& table, const delta::AddFile& file) const;
  /// The names of the rows' cells, as NameInIndex gives them.
  const std::vector<std::string>& columns() const { return columns_; }

  /// Visits the added and removed rows in which the table's column `key` has one of the hashes. The rows must have it.
  void VisitRows(const delta::Snapshot& table, size_t key, std::span<const uint64_t> sorted_key_hashes,
                 const std::function<void(bool is_added, std::string_view cells)>& visit) const;

 private:
  static std::shared_ptr<const FileRewrite> Read(const std::filesystem::path& path);
  /// Sets the base and current files by applying `change` to those of `earlier`, which may be null.
  void FollowFiles(const FileRewrite* earlier, const delta::TableChange& change);
  bool IsWorthKeeping(int64_t rows, const duck::Database& database) const;
  void Write(const std::filesystem::path& path, const IndexCache& cache, std::string_view rows) const;

  std::vector<delta::AddFile> base_;
  /// The current files, as KeyOfFile gives them.
  std::set<std::string> current_;
  std::vector<std::string> columns_;
  std::filesystem::path path_;
  std::string bytes_;
  /// The rows, as views of `bytes_`. Each starts with a byte that says whether it was added or removed.
  std::vector<std::string_view> rows_;
  mutable std::mutex mutex_;
  mutable std::map<size_t, std::vector<uint64_t>> key_hashes_;
};

/// Deletes the indexes of data files that neither the table, nor `also`, nor a rewrite of either needs.
void DropUnusedIndexes(const delta::Snapshot& table, std::span<const delta::AddFile> also, duck::Database& database);

}  // namespace mlv::engine
