#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/value.h"
#include "lake/ledger_tables.h"
#include "runs/ledger.h"

// The rows of the ledger's two tables: how runs are written as rows, and how rows are queried and read back.
namespace mlv::runs {

/// A row of a query of the ledger. A column that the query lacks counts as NULL, and NULL as empty, zero or false.
class LedgerRow {
 public:
  LedgerRow(const std::vector<std::string>& columns, const Row& values) : columns_(&columns), values_(&values) {}

  bool Has(std::string_view column) const { return Find(column) != nullptr; }
  std::string Text(std::string_view column) const { return Has(column) ? Find(column)->text() : ""; }
  bool Flag(std::string_view column) const { return Has(column) && Find(column)->boolean(); }
  /// Reads an integer, or a timestamp as microseconds.
  int64_t Number(std::string_view column) const { return Has(column) ? Find(column)->integer() : 0; }
  /// Reads a column that holds a JSON array of strings.
  std::vector<std::string> Texts(std::string_view column) const;

 private:
  /// Returns the column's value, or a null pointer if it is NULL or missing.
  const Value* Find(std::string_view column) const;

  const std::vector<std::string>* columns_;
  const Row* values_;
};

/// Runs Spark SQL over one version of one of the ledger's tables, wherever that is and whichever release wrote it.
class LedgerReader {
 public:
  LedgerReader(lake::Lake& lake, const lake::LedgerTable& table);

  /// Runs a query that calls the table `ledger`, and sees all of today's columns. There are no rows if there is no
  /// table.
  void Query(std::string_view sql, const std::function<void(const LedgerRow&)>& consume) const;

 private:
  lake::Lake* lake_;
  const lake::LedgerTable* table_;
  lake::LocatedTable located_;
};

/// Returns an instant as a TIMESTAMP literal for such a query.
std::string InstantSql(int64_t micros);

/// These two write and read a row of the table of runs.
Row RunRow(const lake::RunResult& run);
RunSummary ToSummary(const LedgerRow& row);

/// Returns a row of the table of metrics for each of the run's views.
std::vector<Row> MetricsRows(const lake::Lake& lake, const lake::RunResult& run);
/// Reads one refresh from a row of the table of metrics.
ViewEntry ToViewEntry(const LedgerRow& row);
std::optional<lake::StandingTotals> ToStandingTotals(const LedgerRow& row);

}  // namespace mlv::runs
