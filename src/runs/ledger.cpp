#include "runs/ledger.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <future>

#include "base/append.h"
#include "base/cancellation.h"
#include "base/error_code.h"
#include "base/text.h"
#include "engine/embedded/memory_table.h"
#include "lake/columns.h"
#include "lake/lake.h"
#include "plan/plan.h"
#include "runs/ledger_rows.h"
#include "write/staged_commit.h"

namespace mlv::runs {
namespace {

// A table that an earlier release made lacks the newer columns.
void AddMissingColumns(const lake::LedgerTable& table, write::StagedCommit& commit) {
  delta::Metadata metadata = commit.base() ? commit.base()->metadata() : delta::Metadata{.description = table.comment};
  const size_t before = metadata.schema.size();
  for (const Field& field : table.schema) {
    if (!FindField(metadata.schema, field.name)) metadata.schema.push_back(field);
  }
  if (metadata.schema.size() != before) commit.transaction().SetMetadata(std::move(metadata));
}

/// Appends rows to one of the ledger's tables, and returns the warnings of its upkeep.
std::vector<std::string> AppendRows(lake::Lake& lake, const lake::LedgerTable& table, const std::vector<Row>& rows) {
  std::vector<std::string> warnings;
  if (rows.empty()) return warnings;
  write::RetryOnConflict([&] {
    const lake::LocatedTable located = lake::Locate(lake, table);
    write::StagedCommit commit(lake, located.folder, located.snapshot);
    AddMissingColumns(table, commit);
    const Schema& stored = commit.transaction().metadata().schema;
    const plan::PlanPtr values = plan::MakeScan(engine::HoldRows(lake.database(), table.schema, rows));
    commit.Write({.plan = lake::MatchColumns(values, stored, located.name, {})}, {});
    commit.transaction().SetOperation("WRITE", {{"mode", "Append"}}, {{"numOutputRows", std::to_string(rows.size())}});
    commit.Commit();
    warnings = commit.warnings();
  });
  return warnings;
}

/// Clamps a limit, since that of a LIMIT clause must be an INT.
int64_t AsLimit(int64_t limit) { return std::min<int64_t>(limit, INT32_MAX); }

bool HasRun(lake::Lake& lake, const lake::LedgerTable& table, const std::string& run_id) {
  bool is_there = false;
  LedgerReader(lake, table)
      .Query(fmt::format("SELECT RunId FROM ledger WHERE RunId = {} LIMIT 1", QuoteString(run_id)),
             [&](const LedgerRow& /*row*/) { is_there = true; });
  return is_there;
}

lake::RunResult ToRunWithoutViews(const LedgerRow& row) {
  const RunSummary summary = ToSummary(row);
  return {.run_id = summary.run_id,
          .origin = summary.origin,
          .status = summary.status,
          .started_micros = summary.started_micros,
          .duration_ms = summary.duration_ms,
          .warnings = row.Texts("Warnings")};
}

/// Reads the rows of the metrics table that the SQL `clauses` select.
std::vector<ViewEntry> ReadEntries(lake::Lake& lake, std::string_view clauses) {
  std::vector<ViewEntry> entries;
  LedgerReader(lake, lake::MetricsTable())
      .Query(fmt::format("SELECT * FROM ledger {}", clauses),
             [&](const LedgerRow& row) { entries.push_back(ToViewEntry(row)); });
  return entries;
}

}  // namespace

std::vector<std::string> AppendRuns(lake::Lake& lake, std::span<const lake::RunResult> results) {
  std::vector<Row> metrics;
  std::vector<Row> runs;
  for (const lake::RunResult& run : results) {
    std::ranges::move(MetricsRows(lake, run), std::back_inserter(metrics));
    runs.push_back(RunRow(run));
  }
  const CancellationScope uncancellable({});
  auto beside = std::async(std::launch::async, [&] { return AppendRows(lake, lake::RunsTable(), runs); });
  std::vector<std::string> warnings = AppendRows(lake, lake::MetricsTable(), metrics);
  return Concatenate(std::move(warnings), beside.get());
}

void CompleteRun(lake::Lake& lake, const lake::RunResult& run) {
  if (!HasRun(lake, lake::MetricsTable(), run.run_id)) AppendRows(lake, lake::MetricsTable(), MetricsRows(lake, run));
  if (!HasRun(lake, lake::RunsTable(), run.run_id)) AppendRows(lake, lake::RunsTable(), {RunRow(run)});
}

RunSummary Summarize(const lake::RunResult& run) {
  RunSummary sum{.run_id = run.run_id,
                 .origin = run.origin,
                 .status = run.status,
                 .started_micros = run.started_micros,
                 .duration_ms = run.duration_ms,
                 .warnings = std::ssize(run.warnings)};
  for (const lake::ViewResult& view : run.views) {
    if (view.status == lake::Status::kCompleted) {
      ++(view.policy == lake::Policy::kNone ? sum.views_unchanged : sum.views_refreshed);
    } else {
      ++(view.status == lake::Status::kFailed ? sum.views_failed : sum.views_skipped);
    }
    sum.rows_processed += view.rows_processed;
    sum.rows_dropped += view.rows_dropped;
    sum.warnings += std::ssize(view.warnings);
  }
  return sum;
}

std::vector<RunSummary> ReadRuns(lake::Lake& lake, int64_t limit, std::optional<int64_t> before_micros,
                                 std::optional<lake::Status> status) {
  lake.RequireExists();
  std::string filter = "WHERE TRUE";
  if (before_micros) filter += " AND StartTimestamp < " + InstantSql(*before_micros);
  if (status) filter += " AND Status = " + QuoteString(lake::StatusName(*status));
  std::vector<RunSummary> runs;
  LedgerReader(lake, lake::RunsTable())
      .Query(fmt::format("SELECT * FROM ledger {} ORDER BY StartTimestamp DESC LIMIT {}", filter, AsLimit(limit)),
             [&](const LedgerRow& row) { runs.push_back(ToSummary(row)); });
  return runs;
}

lake::RunResult ReadRun(lake::Lake& lake, std::string_view id) {
  lake.RequireExists();
  lake::RunResult run;
  int64_t matches = 0;
  LedgerReader(lake, lake::RunsTable())
      .Query(fmt::format("SELECT * FROM ledger WHERE startswith(RunId, {})", QuoteString(ToValidUtf8(ToLower(id)))),
             [&](const LedgerRow& row) {
               if (++matches == 1) run = ToRunWithoutViews(row);
             });
  if (matches != 1) {
    throw Error({.code = ErrorCode::kRunNotFound,
                 .message = matches == 0 ? "there is no run " + Quote(id)
                                         : fmt::format("the ids of {} runs start with {}", matches, Quote(id)),
                 .hint = "`mlv runs` lists the runs and their ids."});
  }
  for (ViewEntry& entry : ReadEntries(lake, "WHERE RunId = " + QuoteString(run.run_id)))
    run.views.push_back(std::move(entry.view));
  std::ranges::stable_sort(run.views, {}, &lake::ViewResult::started_micros);
  return run;
}

std::vector<ViewEntry> ReadRefreshesOf(lake::Lake& lake, const lake::ObjectName& view, int64_t limit) {
  return ReadEntries(lake, fmt::format("WHERE SchemaName = {} AND MLVName = {} ORDER BY RefreshTimestamp DESC LIMIT {}",
                                       QuoteString(view.schema), QuoteString(view.name), AsLimit(limit)));
}

std::vector<ViewEntry> ReadFailuresOf(lake::Lake& lake, std::vector<std::string> run_ids) {
  if (run_ids.empty()) return {};
  for (std::string& id : run_ids) id = QuoteString(id);
  return ReadEntries(lake, fmt::format("WHERE Status = 'Failed' AND RunId IN ({}) ORDER BY RefreshTimestamp",
                                       fmt::join(run_ids, ", ")));
}

}  // namespace mlv::runs
