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
#include "duck/row_buffer.h"
#include "engine/index/index_cache.h"

// A writer that rewrites a file to change a few rows would cost the table its indexes each time. So the cache keeps the
// rows in which the new files differ from the old ones, and the old files' indexes go on serving.
namespace mlv::engine {

/// Whether the file has enough rows to be worth an index.
bool IsLargeFile(const delta::AddFile& file, const duck::Database& database);

/// As bags: the rows of the `current` files = those of the `base` files + the rows that came - those that went.
class FileRewrite {
 public:
  /// The newest one whose current files are all among `files`, or null.
  static std::shared_ptr<const FileRewrite> Find(const delta::Snapshot& table, std::span<const delta::AddFile> files,
                                                 duck::Database& database);

  /// Stores the one that leads to the files after the change, if it has rewritten a large file and few rows differ. The
  /// buffers have the change's rows, in these columns of the table.
  static void Note(const delta::TableChange& change, const std::vector<size_t>& columns, const duck::RowBuffer& added,
                   const duck::RowBuffer& removed, duck::Database& database);

  const std::vector<delta::AddFile>& base() const { return base_; }
  /// An index can be built only from a base file that is still there.
  bool HasBaseFiles(const delta::Snapshot& table) const;
  bool StandsFor(const delta::Snapshot& table, const delta::AddFile& file) const;
  /// Names the cells of the rows.
  const std::vector<std::string>& columns() const { return columns_; }

  /// Visits the rows whose cell of the table's column `key`, which they must have, has one of the hashes.
  void VisitRows(const delta::Snapshot& table, size_t key, std::span<const uint64_t> sorted_key_hashes,
                 const std::function<void(bool came, std::string_view cells)>& visit) const;

 private:
  static std::shared_ptr<const FileRewrite> Read(const std::filesystem::path& path);
  /// Sets the files of the rewrite that follows `earlier`, which may be null, by the change.
  void FollowFiles(const FileRewrite* earlier, const delta::TableChange& change);
  bool IsWorthKeeping(int64_t rows, const duck::Database& database) const;
  void Write(const std::filesystem::path& path, const IndexCache& cache, std::string_view rows) const;

  std::vector<delta::AddFile> base_;
  /// As delta::FileKey gives them.
  std::set<std::string> current_;
  std::vector<std::string> columns_;
  std::filesystem::path path_;
  std::string bytes_;
  /// Each starts with a byte that says whether the row came or went.
  std::vector<std::string_view> rows_;
  mutable std::mutex mutex_;
  mutable std::map<size_t, std::vector<uint64_t>> key_hashes_;
};

/// Deletes the indexes of data files that neither the table, nor `also`, nor a rewrite of either needs.
void DropUnusedIndexes(const delta::Snapshot& table, std::span<const delta::AddFile> also, duck::Database& database);

}  // namespace mlv::engine
