#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "engine/spark/connection.h"
#include "engine/spark/tables.h"

namespace mlv::engine::spark {

/// How one job writes a table's rows and evaluates its checks. Spark sorts the rows into folders by the checks that
/// they violate and by their partitions, so the files' footers give counts that no retried task can double.
class TableLayout {
 public:
  /// `checks` and `target` must outlive the layout.
  TableLayout(const plan::PlanPtr& rows, const std::vector<RowCheck>& checks, const WriteTarget& target);

  /// The plan of the rows, plus a string column with a digit for each check, which is 1 where the row violates it.
  const plan::PlanPtr& checked_rows() const { return checked_rows_; }
  /// The columns that go into the files.
  const Schema& stored() const { return stored_; }

  /// Returns the job's SQL, given the SQL of checked_rows() and the size of the files that it reads.
  std::string Select(const std::string& checked_sql, int64_t bytes_read) const;
  Destination DestinationIn(const storage::Place& folder) const;
  /// Counts the rows and violations of the written files, and removes from `files` those that must not be kept.
  WriteResult ApplyChecks(std::vector<WrittenFile>& files) const;
  /// Moves the files into the table.
  std::vector<delta::AddFile> Publish(const std::vector<WrittenFile>& files) const;

 private:
  delta::AddFile Describe(const WrittenFile& file, size_t number) const;

  const std::vector<RowCheck>& checks_;
  const WriteTarget& target_;
  plan::PlanPtr checked_rows_;
  Schema physical_;
  Schema stored_;
  Schema partitions_;
  /// The select list: the stored columns, then the keys by which Spark partitions its output.
  std::vector<std::string> items_;
  std::vector<std::string> keys_;
};

}  // namespace mlv::engine::spark
