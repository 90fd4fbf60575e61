#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "duck/database.h"
#include "engine/engine.h"

namespace mlv::engine {

/// Tests and counts rows on their way to a writer, in the same pass.
class RowChecker : public std::enable_shared_from_this<RowChecker> {
 public:
  explicit RowChecker(const std::vector<RowCheck>& checks);

  /// A DuckDB SELECT of the rows to keep, with the plan's columns under their ColumnName. It must run only once, while
  /// this object lives. After a check that fails has been violated it keeps no more rows, and only counts.
  std::string WriteCheckedQuery(const Query& query, duck::Database& database);

  /// Everything but the files.
  WriteResult Result() const;

 private:
  void CountPassing(const duck::Batch& arguments, const duck::Vector& keep);
  /// Takes this checker's number, the result of each check, then the row.
  void CountViolating(const duck::Batch& arguments, const duck::Vector& keep);
  /// Says whether the row is dropped.
  bool CountViolationsOfRow(const duck::Batch& arguments, size_t row);

  const std::vector<RowCheck>& checks_;
  std::atomic<int64_t> rows_passing_ = 0;
  std::atomic<bool> failed_ = false;
  std::mutex mutex_;
  WriteResult violations_;
};

}  // namespace mlv::engine
