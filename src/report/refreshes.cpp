#include "report/refreshes.h"

#include <fmt/format.h>

#include "runs/ledger_rows.h"

namespace mlv::report {
namespace {

constexpr std::string_view kLastRefreshesSql = R"(
    SELECT SchemaName, MLVName, max_by(RunId, RefreshTimestamp) AS RunId, max_by(Status, RefreshTimestamp) AS Status,
           max(RefreshTimestamp) AS started, max_by(StandingRows, known) AS StandingRows,
           max_by(StandingRowsDropped, known) AS StandingRowsDropped,
           max_by(StandingViolationsPerConstraint, known) AS StandingViolationsPerConstraint
    FROM (SELECT *, CASE WHEN StandingRows IS NOT NULL THEN RefreshTimestamp END AS known FROM ledger
          WHERE IsRefusedEdit IS NOT TRUE)
    GROUP BY SchemaName, MLVName)";

}  // namespace

std::map<lake::ObjectName, LastRefresh> ReadLastRefreshes(lake::Lake& lake) {
  std::map<lake::ObjectName, LastRefresh> refreshes;
  runs::LedgerReader(lake, lake::MetricsTable()).Query(kLastRefreshesSql, [&](const runs::LedgerRow& row) {
    refreshes[{row.Text("SchemaName"), row.Text("MLVName")}] = {
        .run_id = row.Text("RunId"),
        .status = lake::FindStatus(row.Text("Status")).value_or(lake::Status::kFailed),
        .started_micros = row.Number("started"),
        .standing = runs::ToStandingTotals(row)};
  });
  return refreshes;
}

std::string LedgerRevision(lake::Lake& lake) {
  std::string revision;
  for (const lake::LedgerTable* table : {&lake::RunsTable(), &lake::MetricsTable()}) {
    if (const delta::SnapshotPtr snapshot = lake::Locate(lake, *table).snapshot)
      revision += fmt::format("{}@{};", snapshot->version(), snapshot->timestamp());
  }
  return revision;
}

}  // namespace mlv::report
