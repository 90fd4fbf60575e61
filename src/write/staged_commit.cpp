#include "write/staged_commit.h"

#include <chrono>
#include <random>
#include <thread>

#include "base/error_code.h"
#include "delta/paths.h"
#include "delta/properties.h"
#include "delta/row_tracking.h"
#include "engine/engine.h"
#include "engine/sources.h"
#include "lake/definition.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "write/clustering.h"
#include "write/locks.h"
#include "write/power_bi.h"
#include "write/row_ids.h"
#include "write/table_rules.h"
#include "write/upkeep.h"

namespace mlv::write {

StagedCommit::StagedCommit(lake::Lake& lake, storage::Place table, delta::SnapshotPtr base, engine::Engine* engine)
    : lake_(&lake),
      engine_(engine != nullptr ? engine : &lake.engine()),
      table_(std::move(table)),
      base_(std::move(base)),
      transaction_(delta::Log(table_, lake.database()), base_) {
  if (base_) lake::RefuseManagedByFabric(base_->metadata().properties, table_.path());
}

StagedCommit::~StagedCommit() {
  try {
    if (is_released_) return;
    if (!base_ && delta::Log(table_, lake_->database()).LatestVersion()) lake::MarkOfNewTable(table_).Delete();
    if (transaction_.MayBeCommitted()) return;
    DeleteStagedFiles(table_, files_);
    if (!base_) lake::DeleteIfNoFiles(table_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): no log names these files, so they do no harm
  }
}

void StagedCommit::Alter(delta::Metadata metadata) {
  transaction_.Alter(std::move(metadata));
  const delta::Actions change{.protocol = transaction_.actions().protocol, .metadata = transaction_.metadata()};
  base_ = delta::Snapshot::Replay(table_, base_.get(), {change}, base_->version(), base_->entry());
}

FileLayout StagedCommit::ChooseLayout() const {
  if (layout_) return *layout_;
  if (base_ && !transaction_.actions().metadata) return LayoutOf(*base_);
  return {.kind = DeclaredLayout(transaction_.metadata().properties).value_or(lake::Layout::kPlain)};
}

engine::WriteTarget StagedCommit::DataTarget(const std::vector<std::string>& sort_columns, RowIds ids) const {
  const delta::Metadata& metadata = transaction_.metadata();
  const FileLayout layout = ChooseLayout();
  engine::WriteTarget target{.location = table_,
                             .metadata = ids == RowIds::kKept ? delta::WithRowIdColumns(metadata) : metadata,
                             .sort_columns = sort_columns,
                             .row_group_rows = delta::RowGroupRows(metadata),
                             .is_for_direct_lake = layout.kind == lake::Layout::kDirectLake};
  if (target.sort_columns.empty())
    target.sort_columns = base_ && !transaction_.actions().metadata ? ClusterColumns(*base_) : ClusterColumns(metadata);
  if (target.is_for_direct_lake) {
    if (target.sort_columns.empty()) target.sort_columns = layout.order;
    if (!target.row_group_rows) target.row_group_rows = kDirectLakeRowGroupRows;
  }
  if (!target.row_group_rows && metadata.properties.contains(lake::kFormatProperty))
    target.row_group_rows = kViewRowGroupRows;
  return target;
}

engine::WriteResult StagedCommit::Write(const engine::Query& query, const std::vector<engine::RowCheck>& checks,
                                        const std::vector<std::string>& sort_columns, RowIds ids) {
  const TableRules rules(table_, transaction_.metadata(), query.plan->columns, settings_);
  engine::WriteResult result = WriteFiles(query, rules.After(checks), DataTarget(sort_columns, ids));
  rules.Enforce(result);
  transaction_.Add(result.files);
  return result;
}

std::vector<delta::AddFile> StagedCommit::Copy(std::vector<delta::AddFile> files,
                                               const std::vector<std::string>& sort_columns) {
  if (delta::KeepsRowIds(base_->metadata())) {
    const plan::PlanPtr tracked = ScanWithRowIds({table_.name()}, *base_, std::move(files));
    const engine::WriteTarget target = DataTarget(sort_columns, RowIds::kKept);
    plan::Expressions values = plan::MakeReferences(tracked->columns);
    // The address of a row is not stored.
    values.erase(values.end() - 4, values.end() - 2);
    return WriteFiles({.plan = plan::MakeProject(tracked, std::move(values), FieldNames(target.schema()))}, {}, target)
        .files;
  }
  const auto rows = std::make_shared<engine::DeltaSource>(std::vector{table_.name()}, base_, std::move(files));
  return WriteFiles({.plan = plan::MakeScan(rows)}, {}, DataTarget(sort_columns, RowIds::kNew)).files;
}

engine::WriteResult StagedCommit::WriteFiles(const engine::Query& query, const std::vector<engine::RowCheck>& checks,
                                             const engine::WriteTarget& target) {
  if (!base_) lake::MarkOfNewTable(table_).Replace("");
  engine::WriteResult result = engine_->Write(query, checks, target);
  for (const delta::AddFile& file : result.files) Own(delta::ResolvePath(target.location, file.path));
  return result;
}

std::vector<storage::Place> StagedCommit::ReleaseFiles() {
  is_released_ = true;
  return std::move(files_);
}

delta::SnapshotPtr StagedCommit::CommitAlone() {
  const bool is_view = transaction_.metadata().properties.contains(lake::kFormatProperty);
  const auto shared_lock = is_view ? ShareViews(*lake_) : nullptr;
  transaction_.SetOtherNeededFiles(files_);
  try {
    return transaction_.Commit().OrThrow();
  } catch (const Error& error) {
    if (!transaction_.MayBeCommitted()) throw;
    ErrorDetails details = error.details();
    details.hint = "The commit may have been written. Look at DESCRIBE HISTORY before running the statement again.";
    throw Error(std::move(details));
  }
}

delta::SnapshotPtr StagedCommit::Commit() {
  delta::SnapshotPtr committed = CommitAlone();
  if (base_) warnings_ = TryUpkeep(*lake_, *base_, committed);
  return committed;
}

void DeleteStagedFiles(const storage::Place& table, const std::vector<storage::Place>& files) {
  for (const storage::Place& file : files) {
    for (storage::Place place = file; place.path().size() > table.path().size(); place = place.Parent()) place.Delete();
  }
}

bool PauseBeforeRetry(unsigned attempts) {
  constexpr unsigned kMostAttempts = 30;
  if (attempts >= kMostAttempts) return false;
  // A random pause keeps writers that met once from meeting every time.
  std::this_thread::sleep_for(std::chrono::milliseconds(std::random_device()() % (10 * attempts)));
  return true;
}

void RetryOnConflict(const std::function<void()>& attempt) {
  for (unsigned count = 1;; ++count) {
    try {
      attempt();
      return;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kDeltaConflict || !PauseBeforeRetry(count)) throw;
    }
  }
}

}  // namespace mlv::write
