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

  /// Returns a DuckDB SELECT of the rows to keep, with the plan's columns under their ColumnName. It must run only
  /// once, while this object lives. Once a FAIL check has been violated, it keeps no more rows and only counts.
  std::string WriteCheckedQuery(const Query& query);

  /// Extends the query with one BOOLEAN column for each check, which says whether the row passes it.
  Query WithResults(const Query& query);

  /// Counts the violations in rows of a WithResults query, and returns the positions of the rows to keep.
  std::vector<uint32_t> CheckRows(const duck::Batch& rows);

  /// Returns the counts and samples so far. The caller adds the files.
  WriteResult Result() const;

 private:
  void CountPassing(const duck::Batch& arguments, const duck::Vector& keep);
  /// The SQL function for rows that violate a check. Its arguments are this checker's id and a row of WithResults.
  void CountViolating(const duck::Batch& arguments, const duck::Vector& keep);
  /// Records the row's violations, and returns whether a DROP check removes it.
  bool CountViolationsOfRow(const duck::Batch& rows, size_t row);
  void KeepDropped(const duck::Batch& rows, std::span<const uint32_t> positions);

  const std::vector<RowCheck>& checks_;
  duck::Database& database_;
  std::atomic<int64_t> rows_passing_ = 0;
  std::atomic<bool> failed_ = false;
  std::mutex mutex_;
  WriteResult violations_;
  /// The rows that DROP checks have removed. Null once there are too many to keep.
  std::shared_ptr<duck::RowBuffer> dropped_;
};

}  // namespace mlv::engine
