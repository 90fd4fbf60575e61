#include "refresh/increment.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "delta/columns.h"
#include "delta/features.h"
#include "delta/statistics.h"
#include "engine/embedded/row_difference.h"
#include "engine/engine.h"
#include "engine/sources.h"
#include "incremental/rows_to_delete.h"
#include "lake/catalog.h"
#include "lake/lake.h"
#include "plan/functions/resolve.h"
#include "refresh/clock.h"
#include "refresh/workspaces.h"

namespace mlv::refresh {
namespace {

std::vector<std::string> KnownKeyOf(const view::BoundView& view) {
  if (!view.definition.hints.empty()) return view.definition.hints[0].columns;
  return view.flows ? view.flows->key : std::vector<std::string>();
}

incremental::StoredRows StoredRowsOf(const RefreshPlan& plan, const Thresholds& thresholds) {
  const delta::SnapshotPtr& snapshot = plan.view->snapshot;
  incremental::StoredRows stored{.scan = plan::MakeScan(std::make_shared<engine::DeltaSource>(
                                     plan.view->rows->name(), snapshot, std::nullopt, engine::RowAddress::kInclude)),
                                 .partition_columns = delta::PartitionIndexes(snapshot->metadata())};
  constexpr size_t kMostFilesOfSmallView = 4;
  stored.is_small = snapshot->files().size() <= kMostFilesOfSmallView &&
                    delta::EstimateRows(snapshot->files()) <= thresholds.small_view_rows;
  for (const std::string& name : KnownKeyOf(plan.bound())) {
    if (const std::optional<size_t> column = FindField(snapshot->schema(), name)) stored.key_columns.push_back(*column);
  }
  return stored;
}

bool OnlyPicksRows(const plan::PlanPtr& rows) {
  if (rows->As<plan::SetOperation>() != nullptr) return std::ranges::all_of(rows->inputs, OnlyPicksRows);
  const bool is_rowwise = rows->As<plan::Project>() != nullptr || rows->As<plan::Filter>() != nullptr;
  return rows->inputs.empty() || (is_rowwise && plan::PlansUsedBy(*rows).size() == 1 && OnlyPicksRows(rows->inputs[0]));
}

/// Filters out the rows that a DROP constraint rejects, since those were never stored.
plan::PlanPtr WithoutDroppedRows(const view::BoundView& view, const plan::PlanPtr& rows) {
  return view.rules.HasCheckThat(MismatchAction::kDrop) ? plan::MakeFilter(rows, view.rules.IsKept()) : rows;
}

/// Returns the deletions of a net change that concern stored rows, reduced to the columns that the view stores.
incremental::Change StoredDeletions(const view::BoundView& view, const incremental::Change& change) {
  const plan::PlanPtr rows =
      plan::MakeFilter(WithoutDroppedRows(view, change.rows),
                       plan::MakeCall("<", {plan::MakeReference(change.weight), plan::MakeInt(0)}));
  incremental::Change deletions =
      change.WithRows(plan::MakeSelection(rows, Concatenate(view.columns(), {change.weight})));
  deletions.has_insertions = false;
  // Rows that differ only in columns which are not stored are the same to the view.
  deletions.is_distinct = change.is_distinct && view.plan->columns.size() == view.schema.size();
  return deletions;
}

}  // namespace

incremental::TableChanges ChangesOfSources(const RefreshPlan& plan) {
  incremental::TableChanges tables;
  for (const source::SourcePtr& source : plan.inputs.sources) {
    if (auto change = source->RowChange()) tables[source->rows()] = *std::move(change);
  }
  return tables;
}

std::optional<int64_t> EarlierClock(const RefreshPlan& plan) {
  return plan.record && HasClockMoved(plan) ? std::optional(plan.record->clock_micros) : std::nullopt;
}

incremental::Change ChangeOfView(const plan::PlanPtr& query, incremental::Derivation& derivation) {
  incremental::Change change = derivation.NetChangeOf(query);
  // Deleted rows are read several times, so they are held. Those of a moving window are many, and cheap to find by
  // date.
  const bool is_moving_window =
      derivation.earlier_clock() && !change.disjoint_columns.empty() && OnlyPicksRows(change.rows);
  return change.has_deletions && !is_moving_window ? incremental::Hold(change, derivation.workspace()) : change;
}

write::RowAddresses FindRowsToRemove(const RefreshPlan& plan, const incremental::Change& change,
                                     engine::Engine& engine) {
  // What is left to do costs less than a rebuild, so there is no budget.
  EngineWorkspace workspace(engine, plan.clock_micros);
  const incremental::RowsToDelete to_delete =
      incremental::FindRowsToDelete(StoredDeletions(plan.bound(), change), plan.bound().columns(),
                                    StoredRowsOf(plan, engine.thresholds()), workspace);
  if (to_delete.count == 0) return {};
  write::RowAddresses addresses = write::CollectAddresses(
      engine, {.plan = to_delete.addresses, .clock_micros = plan.clock_micros, .is_step = true});
  if (const int64_t missing = to_delete.count - write::CountAddresses(addresses); missing != 0) {
    throw Error(
        {.code = ErrorCode::kNotIncremental,
         .message = fmt::format("{} lacks {} that its query gave at the last refresh", plan.view->name.Quoted(),
                                Counted(missing, "row")),
         .hint = "Its files or those of a source may have been altered in place. Refresh it once with --full."});
  }
  return addresses;
}

void OfferChange(lake::Catalog& catalog, const RefreshPlan& plan, const incremental::Change& change,
                 const delta::SnapshotPtr& committed) {
  const view::BoundView& view = plan.bound();
  engine::Engine& engine = catalog.lake().engine();
  // Rows that were only added are as cheap to read from their files.
  if (!change.has_deletions || &view.EngineIn(catalog.lake()) != &engine) return;
  const auto stored = [&](const incremental::Change& part) -> plan::PlanPtr {
    if (!part.has_insertions) return nullptr;
    return plan::MakeSelection(WithoutDroppedRows(view, incremental::InsertedRows(part)), view.columns());
  };
  const auto hold = [&engine, clock = plan.clock_micros](const plan::PlanPtr& rows) {
    const auto held = rows ? engine.Hold({.plan = rows, .clock_micros = clock, .is_step = true}) : nullptr;
    return held && held->row_count() > 0 ? held : nullptr;
  };
  catalog.row_differences().Offer(committed,
                                  [hold, added = stored(change), removed = stored(incremental::Reversed(change))] {
                                    return engine::RowDifference{.added = hold(added), .removed = hold(removed)};
                                  });
}

std::vector<std::string> AdviseOnRewrites(const lake::Object& view, const write::RowAddresses& removed) {
  constexpr int64_t kFewestWorthAdvice = 100'000;
  constexpr int64_t kCopiesPerRemoval = 10;
  const delta::Snapshot& snapshot = *view.snapshot;
  if (delta::AllowsDeletionVectors(snapshot.protocol(), snapshot.metadata())) return {};
  int64_t copied = 0;
  for (const auto& [file, rows] : removed) copied += delta::EstimateRows({&snapshot.files()[file], 1}) - rows.size();
  const int64_t count = write::CountAddresses(removed);
  if (copied < std::max(kFewestWorthAdvice, count * kCopiesPerRemoval)) return {};
  return {
      fmt::format("{} copied {} to new files in order to remove {}. Deletion vectors would avoid that, if its readers "
                  "support them: "
                  "ALTER TABLE {} SET TBLPROPERTIES (delta.enableDeletionVectors = true)",
                  view.name.ToString(), Counted(copied, "row"), WithThousands(count), view.name.Quoted())};
}

}  // namespace mlv::refresh
