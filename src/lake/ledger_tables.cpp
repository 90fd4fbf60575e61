#include "lake/ledger_tables.h"

#include <algorithm>
#include <array>

#include "base/error_code.h"
#include "lake/lake.h"
#include "lake/layout.h"

namespace mlv::lake {
namespace {

bool HasOwnColumns(const LedgerTable& table, const delta::Snapshot& stored) {
  return std::ranges::all_of(table.own_columns,
                             [&](const std::string& column) { return FindField(stored.schema(), column).has_value(); });
}

LocatedTable ReadAt(Lake& lake, const ObjectName& name) {
  const storage::Place folder = TableFolder(lake.root(), name);
  return {.name = name, .folder = folder, .snapshot = lake.ReadLatest(folder)};
}

}  // namespace

const LedgerTable& RunsTable() {
  static const LedgerTable table{.usual_name = {std::string(kDefaultSchema), "sys_runs"},
                                 .second_name = {std::string(kDefaultSchema), "sys_mlv_runs"},
                                 .own_columns = {"RunId", "ViewsRefreshed"},
                                 .comment = "One row for each run of refreshes.",
                                 .schema = {{"RunId", TypeId::kString},
                                            {"Trigger", TypeId::kString},
                                            {"Status", TypeId::kString},
                                            {"StartTimestamp", TypeId::kTimestamp},
                                            {"DurationMs", TypeId::kLong},
                                            {"ViewsRefreshed", TypeId::kLong},
                                            {"ViewsUnchanged", TypeId::kLong},
                                            {"ViewsFailed", TypeId::kLong},
                                            {"ViewsSkipped", TypeId::kLong},
                                            {"TotalRowsProcessed", TypeId::kLong},
                                            {"TotalRowsDropped", TypeId::kLong},
                                            {"Schedule", TypeId::kString},
                                            {"IsAtomic", TypeId::kBoolean},
                                            {"GitCommit", TypeId::kString},
                                            {"Warnings", TypeId::kString},
                                            {"TotalWarnings", TypeId::kLong},
                                            {"IsFull", TypeId::kBoolean}}};
  return table;
}

// The first nine columns are Fabric's.
const LedgerTable& MetricsTable() {
  static const LedgerTable table{.usual_name = {std::string(kDefaultSchema), "sys_dq_metrics"},
                                 .second_name = {std::string(kDefaultSchema), "sys_mlv_dq_metrics"},
                                 .own_columns = {"RunId", "SchemaName"},
                                 .comment = "One row for each view in each run.",
                                 .schema = {{"Namespace", TypeId::kString},
                                            {"MLVName", TypeId::kString},
                                            {"RefreshPolicy", TypeId::kString},
                                            {"RefreshTimestamp", TypeId::kTimestamp},
                                            {"Message", TypeId::kString},
                                            {"TotalRowsProcessed", TypeId::kLong},
                                            {"TotalRowsDropped", TypeId::kLong},
                                            {"TotalViolations", TypeId::kLong},
                                            {"ViolationsPerConstraint", TypeId::kString},
                                            {"RunId", TypeId::kString},
                                            {"Status", TypeId::kString},
                                            {"ErrorCode", TypeId::kString},
                                            {"ErrorMessage", TypeId::kString},
                                            {"SchemaName", TypeId::kString},
                                            {"Reason", TypeId::kString},
                                            {"DurationMs", TypeId::kLong},
                                            {"RowsInserted", TypeId::kLong},
                                            {"RowsDeleted", TypeId::kLong},
                                            {"FilesProcessed", TypeId::kLong},
                                            {"ActionPerConstraint", TypeId::kString},
                                            {"IsTask", TypeId::kBoolean},
                                            {"StandingRows", TypeId::kLong},
                                            {"StandingRowsDropped", TypeId::kLong},
                                            {"StandingViolations", TypeId::kLong},
                                            {"StandingViolationsPerConstraint", TypeId::kString},
                                            {"Warnings", TypeId::kString},
                                            {"IsRefusedEdit", TypeId::kBoolean}}};
  return table;
}

LocatedTable Locate(Lake& lake, const LedgerTable& table) {
  LocatedTable usual = ReadAt(lake, table.usual_name);
  if (usual.snapshot && HasOwnColumns(table, *usual.snapshot)) return usual;
  // A history that began under the second name stays there, even after the other program's table was dropped.
  LocatedTable second = ReadAt(lake, table.second_name);
  return usual.snapshot || second.snapshot ? second : usual;
}

bool IsLedger(const ObjectName& name) {
  return std::ranges::any_of(std::array{&RunsTable(), &MetricsTable()}, [&](const LedgerTable* table) {
    return name == table->usual_name || name == table->second_name;
  });
}

void RefuseLedger(const ObjectName& name) {
  if (!IsLedger(name)) return;
  throw Error({.code = ErrorCode::kViewIsReadOnly,
               .message = name.Quoted() + " is the history of refreshes, which only they write",
               .hint = "To forget that history, drop the table."});
}

bool IsOwnLedger(const ObjectName& name, const delta::Snapshot& table) {
  return std::ranges::any_of(std::array{&RunsTable(), &MetricsTable()}, [&](const LedgerTable* ours) {
    return (name == ours->usual_name || name == ours->second_name) && HasOwnColumns(*ours, table);
  });
}

}  // namespace mlv::lake
