#include "runs/retention.h"

#include "base/calendar.h"
#include "lake/lake.h"
#include "lake/ledger_tables.h"
#include "lake/run.h"
#include "lake/settings_file.h"
#include "plan/functions/resolve.h"
#include "plan/transform.h"
#include "write/row_edit.h"

namespace mlv::runs {
namespace {

/// The rows of one version of one of the ledger's tables, with their addresses.
class LedgerScan {
 public:
  explicit LedgerScan(lake::LocatedTable table)
      : table_(std::move(table)),
        scan_(plan::MakeScan(std::make_shared<engine::DeltaSource>(table_.name.Parts(), table_.snapshot, std::nullopt,
                                                                   engine::RowAddress::kInclude))) {}

  plan::ExpressionPtr Column(std::string_view name) const {
    return plan::MakeReference(scan_->columns.at(FindField(table_.snapshot->schema(), name).value()));
  }

  plan::PlanPtr Before(std::string_view time, int64_t micros) const {
    const plan::ExpressionPtr bound = plan::MakeLiteral(Value(micros), TypeId::kTimestamp);
    return plan::MakeFilter(scan_, plan::MakeCall("<", {Column(time), bound}));
  }

  /// Deletes `rows`, which must be derived from this scan, in one commit.
  void Delete(lake::Lake& lake, const plan::PlanPtr& rows) const {
    const plan::Columns address(scan_->columns.end() - 2, scan_->columns.end());
    const write::RowAddresses found =
        write::CollectAddresses(lake.engine(), {.plan = plan::MakeSelection(rows, address)});
    if (found.empty()) return;
    write::StagedCommit commit(lake, table_.folder, table_.snapshot);
    write::RowEdit edit(commit);
    edit.Remove(found);
    edit.Finish();
    commit.transaction().SetOperation("DELETE", {}, {{"numDeletedRows", std::to_string(write::CountAddresses(found))}});
    commit.Commit();
  }

 private:
  lake::LocatedTable table_;
  plan::PlanPtr scan_;
};

plan::PlanPtr RoutineRunsBefore(const LedgerScan& runs, int64_t micros) {
  const auto is = [&](std::string_view column, std::string_view text) {
    return plan::MakeCall("=", {runs.Column(column), plan::MakeString(std::string(text))});
  };
  return plan::MakeFilter(runs.Before("StartTimestamp", micros),
                          plan::MakeConjunction({is("Trigger", lake::TriggerName(lake::RunTrigger::kLag)),
                                                 is("Status", lake::StatusName(lake::Status::kCompleted))}));
}

}  // namespace

void ExpireRoutineRuns(lake::Lake& lake, int64_t now_micros) {
  const int64_t days = lake::ReadLakeSettings(lake.root()).lag_run_days;
  const int64_t cutoff = now_micros - (days * kMicrosPerDay);
  write::RetryOnConflict([&] {
    const lake::LocatedTable runs_table = lake::Locate(lake, lake::RunsTable());
    const lake::LocatedTable metrics_table = lake::Locate(lake, lake::MetricsTable());
    if (!runs_table.snapshot || !metrics_table.snapshot) return;
    const LedgerScan runs(runs_table);
    if (lake.engine().Collect({.plan = plan::MakeLimit(RoutineRunsBefore(runs, cutoff - kMicrosPerDay), 1)}).empty())
      return;
    // The metrics go first, since only the table of runs says which of them have expired. No run of a server lasts two
    // days.
    const plan::PlanPtr expired = RoutineRunsBefore(runs, cutoff);
    const LedgerScan metrics(metrics_table);
    metrics.Delete(
        lake, plan::MakeJoin(plan::JoinKind::kSemi, metrics.Before("RefreshTimestamp", cutoff + (2 * kMicrosPerDay)),
                             expired, plan::MakeCall("=", {metrics.Column("RunId"), runs.Column("RunId")})));
    runs.Delete(lake, expired);
  });
}

}  // namespace mlv::runs
