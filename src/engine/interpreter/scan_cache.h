#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "duck/fwd.h"
#include "duck/row_buffer.h"
#include "engine/sources.h"

namespace mlv::engine {

/// The rows of small data files that were read lately. The steps of an increment read the same small tables again and
/// again, and so do other views. A data file never changes, so nothing here goes stale. Safe to share between threads.
class ScanCache {
 public:
  explicit ScanCache(duck::Database& database) : database_(database) {}

  struct Entry {
    std::string key;
    /// The position in the source's schema of each column of the rows.
    std::vector<size_t> columns;
    std::shared_ptr<const duck::RowBuffer> rows;
  };

  /// Returns the live rows of the table's files at `positions`, with at least the given `columns`. The file index in a
  /// row's address is an index into `positions`.
  Entry Read(const DeltaSource& table, std::span<const size_t> positions, std::span<const size_t> columns);

 private:
  /// Returns the cached entry, or a new one with null rows if there is none.
  Entry Find(const std::string& key);
  void Add(const Entry& entry);

  duck::Database& database_;
  std::mutex mutex_;
  /// The entries, with the most recently used first.
  std::list<Entry> entries_;
};

}  // namespace mlv::engine
