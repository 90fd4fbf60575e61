#include "refresh/increment.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/append.h"
#include "base/text.h"
#include "delta/change_feed.h"
#include "delta/columns.h"
#include "delta/features.h"
#include "delta/statistics.h"
#include "engine/sources.h"
#include "incremental/doomed_rows.h"
#include "refresh/workspaces.h"

namespace mlv::refresh {
namespace {

incremental::TableChange AsTables(const lake::Object& source, const delta::TableChange& change) {
  // Earlier files are read with the present columns. Those that the view uses are known to be stored alike.
  const auto table = [&](const std::vector<delta::AddFile>& files) {
    return std::make_shared<engine::DeltaSource>(source.rows->name(), source.snapshot, files);
  };
  return {.before = table(change.before->files()),
          .added = change.added.empty() ? nullptr : table(change.added),
          .removed = change.removed.empty() ? nullptr : table(change.removed),
          .feed = change.from_feed.empty()
                      ? nullptr
                      : std::make_shared<engine::DeltaSource>(
                            source.rows->name(), delta::ChangeFileTable(*source.snapshot), change.from_feed)};
}

incremental::StoredRows StoredRowsOf(const RefreshPlan& plan, const Thresholds& thresholds) {
  const delta::SnapshotPtr& snapshot = plan.view->snapshot;
  incremental::StoredRows stored{.scan = plan::MakeScan(std::make_shared<engine::DeltaSource>(
                                     plan.view->rows->name(), snapshot, std::nullopt, engine::RowAddress::kInclude)),
                                 .partition_columns = delta::PartitionIndexes(snapshot->metadata())};
  stored.is_small =
      snapshot->files().size() == 1 && delta::EstimateRows(snapshot->files()) <= thresholds.small_view_rows;
  if (plan.bound.definition.hints.empty()) return stored;
  for (const std::string& name : plan.bound.definition.hints[0].columns) {
    stored.key_columns.push_back(FindField(snapshot->schema(), name).value());
  }
  return stored;
}

/// The rows of a distinct change that the view has stored and must lose, each once.
incremental::Change StoredDeletions(const lake::BoundView& view, const incremental::Change& change) {
  // A row that a constraint dropped was never stored.
  plan::PlanPtr rows = change.rows;
  if (view.rules.HasCheckThat(MismatchAction::kDrop)) rows = plan::MakeFilter(rows, view.rules.IsKept());
  if (view.plan->columns.size() == view.schema.size()) return change.WithRows(rows);
  // Rows that differ only in columns which are not stored are the same to the view.
  rows = plan::MakeFilter(rows, plan::MakeCall("<", {plan::MakeReference(change.weight), plan::MakeInt(0)}));
  return incremental::Net(change.WithRows(plan::MakeSelection(rows, Concatenate(view.columns(), {change.weight}))));
}

}  // namespace

incremental::TableChanges ChangesOfSources(const RefreshPlan& plan) {
  incremental::TableChanges tables;
  for (size_t index = 0; index < plan.bound.sources.size(); ++index) {
    const lake::Object& source = *plan.bound.sources[index];
    if (const auto& rows = plan.decision.sources[index].rows) tables[source.rows] = AsTables(source, *rows);
  }
  return tables;
}

std::set<plan::TablePtr> ChangedTables(const RefreshPlan& plan) {
  std::set<plan::TablePtr> tables;
  for (size_t index = 0; index < plan.bound.sources.size(); ++index) {
    if (plan.decision.sources[index].changed) tables.insert(plan.bound.sources[index]->rows);
  }
  return tables;
}

incremental::Change ChangeOfView(const plan::PlanPtr& query, incremental::Derivation& derivation) {
  incremental::Change change = derivation.SettledChangeOf(query);
  if (!change.has_deletions) return change;
  // Equal rows that go must be counted together.
  return incremental::Hold(incremental::Net(change), derivation.workspace());
}

lake::RowAddresses FindRowsToRemove(const RefreshPlan& plan, const incremental::Change& change,
                                    engine::Engine& engine) {
  // What is left to do costs less than a rebuild, so there is no budget.
  EngineWorkspace workspace(engine, plan.clock_micros);
  const incremental::DoomedRows doomed = incremental::FindDoomedRows(
      StoredDeletions(plan.bound, change), plan.bound.columns(), StoredRowsOf(plan, engine.thresholds()), workspace);
  if (doomed.count == 0) return {};
  lake::RowAddresses addresses =
      lake::CollectAddresses(engine, {.plan = doomed.addresses, .clock_micros = plan.clock_micros});
  if (const int64_t missing = doomed.count - lake::CountAddresses(addresses); missing != 0) {
    throw Error(
        {.code = ErrorCode::kNotIncremental,
         .message = fmt::format("{} lacks {} that its query gave at the last refresh", plan.view->name.Quoted(),
                                Counted(missing, "row")),
         .hint = "Its files or those of a source may have been altered in place. Refresh it once with --full."});
  }
  return addresses;
}

std::vector<std::string> AdviseOnRewrites(const lake::Object& view, const lake::RowAddresses& removed) {
  constexpr int64_t kFewestWorthAdvice = 100'000;
  constexpr int64_t kCopiesPerRemoval = 10;
  const delta::Snapshot& snapshot = *view.snapshot;
  if (delta::AllowsDeletionVectors(snapshot.protocol(), snapshot.metadata())) return {};
  int64_t copied = 0;
  for (const auto& [file, rows] : removed) copied += delta::EstimateRows({&snapshot.files()[file], 1}) - rows.size();
  const int64_t count = lake::CountAddresses(removed);
  if (copied < std::max(kFewestWorthAdvice, count * kCopiesPerRemoval)) return {};
  return {
      fmt::format("{} copied {} to new files in order to remove {}. Deletion vectors would avoid that, if its readers "
                  "support them: "
                  "ALTER TABLE {} SET TBLPROPERTIES (delta.enableDeletionVectors = true)",
                  view.name.ToString(), Counted(copied, "row"), WithThousands(count), view.name.Quoted())};
}

bool HasLostOldFiles(const RefreshPlan& plan) {
  return std::ranges::any_of(plan.decision.sources,
                             [](const SourceChange& source) { return source.rows && !source.rows->can_read_before; });
}

}  // namespace mlv::refresh
