#include "refresh/compute.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"
#include "delta/columns.h"
#include "engine/engine.h"
#include "lake/columns.h"
#include "lake/definition.h"
#include "lake/lake.h"
#include "plan/conform.h"
#include "plan/plan.h"
#include "refresh/clock.h"
#include "refresh/cost.h"
#include "refresh/increment.h"
#include "refresh/partial_aggregates.h"
#include "refresh/workspaces.h"
#include "view/history/flow_binder.h"

namespace mlv::refresh {
namespace {

std::optional<delta::Metadata> NewMetadata(const RefreshPlan& plan) {
  if (plan.new_definition) return plan.new_definition;
  delta::Metadata metadata = plan.view->snapshot->metadata();
  if (HaveSameColumns(metadata.schema, plan.bound().schema)) return std::nullopt;
  metadata.schema = plan.bound().schema;
  metadata.partition_columns = lake::RequireColumns(metadata.schema, metadata.partition_columns,
                                                    "the query of the partitioned view " + plan.view->name.Quoted());
  return metadata;
}

/// Returns the plan's layout, with the sort order of the rows that stay. A rebuild keeps none, and may choose another.
write::FileLayout LayoutOfNewFiles(const RefreshPlan& plan) {
  const bool keeps_rows = plan.view->snapshot && !plan.new_definition &&
                          (plan.decision.policy() != lake::Policy::kFull || plan.bound().appends());
  return {.kind = plan.layout,
          .order = keeps_rows ? write::LayoutOf(*plan.view->snapshot).order : std::vector<std::string>()};
}

/// Returns the view's plan, computed once and held if its values may vary. The rejected rows are found by a second
/// pass, which must see the same values as the first.
plan::PlanPtr HeldIfValuesMayVary(const RefreshPlan& plan, engine::Engine& engine) {
  const view::BoundView& view = plan.bound();
  const bool may_vary = view.volatility == plan::Volatility::kRandom || view.definition.is_spark_only ||
                        !engine.FindUnrepeatable(view.plan).empty();
  return may_vary && view.rules.HasCheckThat(MismatchAction::kDrop)
             ? EngineWorkspace(engine, plan.clock_micros).Hold(view.plan).plan
             : view.plan;
}

PlanWithPartials QueryOfRebuild(const RefreshPlan& plan, write::StagedCommit& commit) {
  const view::BoundView& view = plan.bound();
  const bool has_increments = view.volatility <= plan::Volatility::kDate || CanFollowClock(view);
  if (has_increments && commit.engine().MergesAggregates()) {
    const bool never_rebuilds = ModeOf(plan.view->properties) == Mode::kIncrementalOnly;
    return BuildPartials({.plan = view.plan, .clock_micros = plan.clock_micros},
                         plan.record ? plan.record->partials : std::vector<lake::StoredPartials>(), commit,
                         never_rebuilds);
  }
  return {.plan = HeldIfValuesMayVary(plan, commit.engine())};
}

/// Removing a row rewrites its file, which for scattered rows of a large view costs as much as a rebuild. So a view
/// that is created with many rows gets deletion vectors, unless it or the lake says no. This sets the property in the
/// commit that defines the view, and returns what the user must be told.
std::vector<std::string> ChooseDeletionVectors(const lake::Object& view, int64_t rows, write::StagedCommit& commit) {
  delta::Metadata metadata = commit.transaction().metadata();
  // A streaming table may be created first and given its flow afterwards.
  const bool is_new = !commit.base() || (view.RequireDefinition().is_streaming && commit.base()->files().empty());
  if (!is_new || metadata.properties.contains(lake::kVectorsProperty) ||
      rows < commit.engine().thresholds().large_view_rows || !commit.lake().AllowsAutomaticVectors()) {
    return {};
  }
  lake::SetAutomaticVectors(metadata.properties);
  commit.transaction().SetMetadata(std::move(metadata));
  return {
      fmt::format("{} has {}, so it gets deletion vectors. Spark, Direct Lake, DuckDB and Polars read them, and so "
                  "does delta-rs, but not by to_pyarrow_table or to_pandas. For such readers, create it with "
                  "TBLPROPERTIES ({} = false)",
                  view.name.ToString(), Counted(rows, "row"), lake::kVectorsProperty)};
}

void StageRebuild(const RefreshPlan& plan, StagedRows& rows) {
  write::StagedCommit& commit = *rows.commit;
  if (commit.base()) {
    commit.transaction().RemoveAll();
    rows.rows_deleted = commit.base()->CountRows().value_or(0);
  }
  if (auto metadata = NewMetadata(plan)) commit.transaction().SetMetadata(*std::move(metadata));
  PlanWithPartials query = QueryOfRebuild(plan, commit);
  rows.partials = std::move(query.partials);
  rows.change = incremental::Insertion(query.plan);
  rows.written = commit.Write({.plan = query.plan, .clock_micros = plan.clock_micros}, plan.bound().rules.checks,
                              plan.bound().definition.cluster_by);
  if (plan.new_definition) rows.advice = ChooseDeletionVectors(*plan.view, rows.written.rows_written, commit);
}

/// Whether a table's existing files are still valid under its new metadata. A column that they lack reads as NULL.
bool KeepsFiles(const delta::Metadata& before, const delta::Metadata& after) {
  const auto is_as_before = [&](const Field& column) {
    const std::optional<size_t> index = FindField(before.schema, column.name);
    return index ? HaveSameColumns({before.schema[*index]}, {column}) &&
                       (column.nullable || !before.schema[*index].nullable)
                 : column.nullable;
  };
  return before.partition_columns == after.partition_columns &&
         delta::ColumnMappingOf(before) == delta::ColumnMappingOf(after) &&
         std::ranges::all_of(after.schema, is_as_before);
}

/// Stages the refresh of a streaming table that only appends. Its plan gives just the new rows, whatever the policy.
void StageAppend(const RefreshPlan& plan, StagedRows& rows) {
  write::StagedCommit& commit = *rows.commit;
  const view::BoundView& view = plan.bound();
  if (auto metadata = NewMetadata(plan)) commit.transaction().SetMetadata(*std::move(metadata));
  if (commit.base() && !view.flows.value().appends_to_stored) {
    commit.transaction().RemoveAll();
    rows.rows_deleted = commit.base()->CountRows().value_or(0);
  } else if (commit.base() && !commit.base()->files().empty() &&
             !KeepsFiles(commit.base()->metadata(), commit.transaction().metadata())) {
    commit.transaction().RemoveAll();
    const plan::PlanPtr stored = plan::ConformRows(plan::MakeScan(plan.inputs.stored_inputs.stored->rows), view.schema,
                                                   view.definition.settings);
    commit.Write({.plan = stored}, {}, view.definition.cluster_by);
  }
  if (view.awaits_flow()) return;
  const plan::PlanPtr added = HeldIfValuesMayVary(plan, commit.engine());
  rows.change = incremental::Insertion(added);
  rows.written = commit.Write({.plan = added, .clock_micros = plan.clock_micros, .is_step = !plan.new_definition},
                              view.rules.checks, view.definition.cluster_by);
}

/// Writes the insertions of `rows.change`, and removes its deletions from the view.
void ApplyChange(const RefreshPlan& plan, StagedRows& rows) {
  const view::BoundView& view = plan.bound();
  write::RowEdit edit(*rows.commit);
  if (rows.change.has_insertions) {
    const plan::PlanPtr inserted = plan::MakeSelection(incremental::InsertedRows(rows.change), view.plan->columns);
    rows.written = edit.Add({.plan = inserted, .clock_micros = plan.clock_micros}, view.rules.checks);
    if (rows.written.failed) return;
  }
  if (rows.change.has_deletions) {
    const write::RowAddresses removed = FindRowsToRemove(plan, rows.change, rows.commit->engine());
    rows.rows_deleted = write::CountAddresses(removed);
    rows.advice = AdviseOnRewrites(*plan.view, removed);
    edit.Remove(removed);
  }
  edit.Finish();
}

void StageIncrement(const RefreshPlan& plan, StagedRows& rows) {
  engine::Engine& engine = rows.commit->engine();
  const lake::Record& record = plan.record.value();
  // The decision could not know a cluster's version without starting the cluster.
  if (record.engine_version != engine.FullVersion()) {
    throw Error({.code = ErrorCode::kNotIncremental,
                 .message = fmt::format("another version of Spark last refreshed {}", plan.view->name.Quoted()),
                 .hint = "Refresh it once with --full."});
  }
  EngineWorkspace workspace(engine, plan.clock_micros,
                            plan.mode == Mode::kAutomatic ? std::optional(RowBudget(plan)) : std::nullopt);
  incremental::Derivation derivation(ChangesOfSources(plan), workspace, EarlierClock(plan));
  PlanWithPartials query = AdvancePartials(plan.bound().plan, record.partials, *rows.commit, derivation, workspace);
  rows.partials = std::move(query.partials);
  rows.change = ChangeOfView(query.plan, derivation);
  if (!rows.change.empty()) ApplyChange(plan, rows);
}

}  // namespace

StagedRows Compute(lake::Lake& lake, const RefreshPlan& plan) {
  StagedRows rows{.commit = std::make_unique<write::StagedCommit>(lake, plan.view->place, plan.view->snapshot,
                                                                  &plan.bound().EngineIn(lake))};
  rows.commit->SetLayout(LayoutOfNewFiles(plan));
  if (plan.bound().appends()) {
    StageAppend(plan, rows);
  } else if (plan.decision.policy() == lake::Policy::kIncremental) {
    StageIncrement(plan, rows);
  } else {
    StageRebuild(plan, rows);
  }
  return rows;
}

}  // namespace mlv::refresh
