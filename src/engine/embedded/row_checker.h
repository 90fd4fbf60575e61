#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "duck/database.h"
#include "duck/row_buffer.h"
#include "engine/engine.h"

namespace mlv::engine {

/// Tests and counts rows on their way to a writer, in the same pass.
class RowChecker : public std::enable_shared_from_this<RowChecker> {
 public:
  RowChecker(const std::vector<RowCheck>& checks, duck::Database& database);

  /// A DuckDB SELECT of the rows to keep, with the plan's columns under their ColumnName. It must run only once, while
  /// this object lives. After a check that fails has been violated it keeps no more rows, and only counts.
  std::string WriteCheckedQuery(const Query& query);

  /// The query's rows, with the result of each check after its columns.
  Query WithResults(const Query& query);

  /// Takes all rows of such a query instead, and gives the positions of those to keep.
  std::vector<uint32_t> Sift(const duck::Batch& rows);

  /// Everything but the files.
  WriteResult Result() const;

 private:
  void CountPassing(const duck::Batch& arguments, const duck::Vector& keep);
  /// Takes this checker's number, then a row with its results.
  void CountViolating(const duck::Batch& arguments, const duck::Vector& keep);
  /// Says whether the row is dropped.
  bool CountViolationsOfRow(const duck::Batch& rows, size_t row);
  void KeepDropped(const duck::Batch& rows, std::span<const uint32_t> positions);

  const std::vector<RowCheck>& checks_;
  duck::Database& database_;
  std::atomic<int64_t> rows_passing_ = 0;
  std::atomic<bool> failed_ = false;
  std::mutex mutex_;
  WriteResult violations_;
  /// Null once there are too many to keep.
  std::shared_ptr<duck::RowBuffer> dropped_;
};

}  // namespace mlv::engine
