#include "lake/ledger.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <future>

#include "base/append.h"
#include "base/text.h"
#include "lake/columns.h"
#include "lake/documents.h"
#include "lake/json_fields.h"
#include "lake/ledger_reader.h"
#include "lake/staged_commit.h"
#include "plan/binder.h"

namespace mlv::lake {
namespace {

Value TextCell(std::string_view text) { return Value(ToValidUtf8(text)); }

Value WarningsCell(const std::vector<std::string>& warnings) {
  return warnings.empty() ? Value() : TextCell(Dump(Json(warnings)));
}

Row RunRow(const RunResult& run) {
  const RunSummary sum = Summarize(run);
  return {TextCell(run.run_id),
          TextCell(run.trigger),
          TextCell(StatusName(run.status)),
          Value(run.started_micros),
          Value(run.duration_ms),
          Value(sum.views_refreshed),
          Value(sum.views_unchanged),
          Value(sum.views_failed),
          Value(sum.views_skipped),
          Value(sum.rows_processed),
          Value(sum.rows_dropped),
          run.schedule.empty() ? Value() : TextCell(run.schedule),
          Value(run.is_atomic),
          run.git_commit.empty() ? Value() : TextCell(run.git_commit),
          WarningsCell(run.warnings),
          Value(sum.warnings)};
}

Row StandingCells(const std::optional<StandingTotals>& standing) {
  if (!standing) return Row(4);
  return {Value(standing->rows), Value(standing->rows_dropped), Value(SumOf(standing->violations)),
          TextCell(EncodeViolations(standing->violations))};
}

std::vector<Row> MetricsRows(const Lake& lake, const RunResult& run) {
  std::vector<Row> rows;
  rows.reserve(run.views.size());
  for (const ViewResult& view : run.views) {
    rows.push_back({TextCell(lake.name() + "." + view.name.schema),
                    TextCell(view.name.name),
                    view.policy ? TextCell(PolicyName(*view.policy)) : Value(),
                    Value(view.started_micros),
                    TextCell(view.message),
                    Value(view.rows_processed),
                    Value(view.rows_dropped),
                    Value(view.TotalViolations()),
                    TextCell(view.ViolationsJson()),
                    TextCell(run.run_id),
                    TextCell(StatusName(view.status)),
                    view.error ? TextCell(ErrorCodeName(view.error->code())) : Value(),
                    view.error ? TextCell(view.error->MessageWithoutValues()) : Value(),
                    TextCell(view.name.schema),
                    TextCell(view.reason),
                    Value(view.duration_ms),
                    Value(view.rows_inserted),
                    Value(view.rows_deleted),
                    Value(view.files_processed),
                    TextCell(EncodeRuleActions(view.rules)),
                    Value(view.is_task)});
    Append(rows.back(), StandingCells(view.standing));
    rows.back().push_back(WarningsCell(view.WarningsWithoutValues()));
  }
  return rows;
}

// A table that an earlier release made lacks the newer columns.
void AddMissingColumns(const LedgerTable& table, StagedCommit& commit) {
  delta::Metadata metadata = commit.base() ? commit.base()->metadata() : delta::Metadata{.description = table.comment};
  const size_t before = metadata.schema.size();
  for (const Field& field : table.schema) {
    if (!FindField(metadata.schema, field.name)) metadata.schema.push_back(field);
  }
  if (metadata.schema.size() != before) commit.transaction().SetMetadata(std::move(metadata));
}

/// Gives the warnings of the table's upkeep.
std::vector<std::string> AppendRows(Lake& lake, const LedgerTable& table, const std::vector<Row>& rows) {
  std::vector<std::string> warnings;
  if (rows.empty()) return warnings;
  RetryOnConflict([&] {
    const LocatedTable located = Locate(lake, table);
    StagedCommit commit(lake, located.folder, located.snapshot);
    AddMissingColumns(table, commit);
    const Schema& stored = commit.transaction().metadata().schema;
    commit.Write({.plan = MatchColumns(plan::MakeValues(table.schema, rows), stored, located.name, {})}, {});
    commit.transaction().SetOperation("WRITE", {{"mode", "Append"}}, {{"numOutputRows", std::to_string(rows.size())}});
    commit.Commit();
    warnings = commit.warnings();
  });
  return warnings;
}

/// Empty if it was cancelled.
std::optional<std::vector<std::string>> AppendUnlessCancelled(Lake& lake, const LedgerTable& table,
                                                              const std::vector<Row>& rows) {
  try {
    return AppendRows(lake, table, rows);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kCancelled) throw;
    return std::nullopt;
  }
}

/// A LIMIT is an INT.
int64_t AsLimit(int64_t limit) { return std::min<int64_t>(limit, INT32_MAX); }

bool HasRun(Lake& lake, const LedgerTable& table, const std::string& run_id) {
  bool is_there = false;
  LedgerReader(lake, table)
      .Query(fmt::format("SELECT RunId FROM ledger WHERE RunId = {} LIMIT 1", QuoteString(run_id)),
             [&](const LedgerRow& /*row*/) { is_there = true; });
  return is_there;
}

RunSummary ToSummary(const LedgerRow& row) {
  return {.run_id = row.Text("RunId"),
          .trigger = row.Text("Trigger"),
          .schedule = row.Text("Schedule"),
          .is_atomic = row.Flag("IsAtomic"),
          .git_commit = row.Text("GitCommit"),
          .status = FindStatus(row.Text("Status")).value_or(Status::kFailed),
          .started_micros = row.Number("StartTimestamp"),
          .duration_ms = row.Number("DurationMs"),
          .views_refreshed = row.Number("ViewsRefreshed"),
          .views_unchanged = row.Number("ViewsUnchanged"),
          .views_failed = row.Number("ViewsFailed"),
          .views_skipped = row.Number("ViewsSkipped"),
          .rows_processed = row.Number("TotalRowsProcessed"),
          .rows_dropped = row.Number("TotalRowsDropped"),
          .warnings = row.Number("TotalWarnings")};
}

RunResult ToRunWithoutViews(const LedgerRow& row) {
  const RunSummary summary = ToSummary(row);
  return {.run_id = summary.run_id,
          .trigger = summary.trigger,
          .schedule = summary.schedule,
          .is_atomic = summary.is_atomic,
          .git_commit = summary.git_commit,
          .status = summary.status,
          .started_micros = summary.started_micros,
          .duration_ms = summary.duration_ms,
          .warnings = row.Texts("Warnings")};
}

/// The rows of the table of metrics that the clauses choose.
std::vector<ViewEntry> ReadEntries(Lake& lake, std::string_view clauses) {
  std::vector<ViewEntry> entries;
  LedgerReader(lake, MetricsTable()).Query(fmt::format("SELECT * FROM ledger {}", clauses), [&](const LedgerRow& row) {
    entries.push_back(ToViewEntry(row));
  });
  return entries;
}

}  // namespace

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

std::vector<std::string> AppendRun(Lake& lake, const RunResult& run) {
  const std::vector<Row> metrics = MetricsRows(lake, run);
  const std::vector<Row> runs{RunRow(run)};
  auto beside = std::async(std::launch::async, [&] { return AppendUnlessCancelled(lake, RunsTable(), runs); });
  const auto of_metrics = AppendUnlessCancelled(lake, MetricsTable(), metrics);
  const auto of_runs = beside.get();
  if (of_metrics && of_runs) return Concatenate(*of_metrics, *of_runs);

  lake.database().Resume();
  if (!of_metrics) AppendRows(lake, MetricsTable(), metrics);
  if (!of_runs) AppendRows(lake, RunsTable(), runs);
  lake.database().Cancel();
  return {};
}

void CompleteRun(Lake& lake, const RunResult& run) {
  if (!HasRun(lake, MetricsTable(), run.run_id)) AppendRows(lake, MetricsTable(), MetricsRows(lake, run));
  if (!HasRun(lake, RunsTable(), run.run_id)) AppendRows(lake, RunsTable(), {RunRow(run)});
}

RunSummary Summarize(const RunResult& run) {
  RunSummary sum{.run_id = run.run_id,
                 .trigger = run.trigger,
                 .schedule = run.schedule,
                 .is_atomic = run.is_atomic,
                 .git_commit = run.git_commit,
                 .status = run.status,
                 .started_micros = run.started_micros,
                 .duration_ms = run.duration_ms,
                 .warnings = std::ssize(run.warnings)};
  for (const ViewResult& view : run.views) {
    if (view.status == Status::kCompleted) {
      ++(view.policy == Policy::kNone ? sum.views_unchanged : sum.views_refreshed);
    } else {
      ++(view.status == Status::kFailed ? sum.views_failed : sum.views_skipped);
    }
    sum.rows_processed += view.rows_processed;
    sum.rows_dropped += view.rows_dropped;
    sum.warnings += std::ssize(view.warnings);
  }
  return sum;
}

std::vector<RunSummary> ReadRuns(Lake& lake, int64_t limit, std::optional<int64_t> before_micros) {
  lake.RequireExists();
  const std::string filter = before_micros ? "WHERE StartTimestamp < " + InstantSql(*before_micros) : "";
  std::vector<RunSummary> runs;
  LedgerReader(lake, RunsTable())
      .Query(fmt::format("SELECT * FROM ledger {} ORDER BY StartTimestamp DESC LIMIT {}", filter, AsLimit(limit)),
             [&](const LedgerRow& row) { runs.push_back(ToSummary(row)); });
  return runs;
}

RunResult ReadRun(Lake& lake, std::string_view id) {
  lake.RequireExists();
  RunResult run;
  int64_t matches = 0;
  LedgerReader(lake, RunsTable())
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
  std::ranges::stable_sort(run.views, {}, &ViewResult::started_micros);
  return run;
}

std::vector<ViewEntry> ReadRefreshesOf(Lake& lake, const ObjectName& view, int64_t limit) {
  return ReadEntries(lake, fmt::format("WHERE SchemaName = {} AND MLVName = {} ORDER BY RefreshTimestamp DESC LIMIT {}",
                                       QuoteString(view.schema), QuoteString(view.name), AsLimit(limit)));
}

std::vector<ViewEntry> ReadFailuresOf(Lake& lake, std::vector<std::string> run_ids) {
  if (run_ids.empty()) return {};
  for (std::string& id : run_ids) id = QuoteString(id);
  return ReadEntries(lake, fmt::format("WHERE Status = 'Failed' AND RunId IN ({}) ORDER BY RefreshTimestamp",
                                       fmt::join(run_ids, ", ")));
}

}  // namespace mlv::lake
