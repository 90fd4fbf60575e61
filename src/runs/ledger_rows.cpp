#include "runs/ledger_rows.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <concepts>

#include "base/datetime_text.h"
#include "base/error_code.h"
#include "base/json.h"
#include "base/text.h"
#include "engine/engine.h"
#include "lake/catalog.h"
#include "lake/lake.h"
#include "lake/record_json.h"
#include "plan/binder.h"
#include "sql/parser.h"

namespace mlv::runs {
namespace {

constexpr std::string_view kRowOfLedger = "a row of the ledger";

// The next two list the columns that hold one field each, as it is. `visit` writes or reads such a field.

void VisitRunColumns(auto& run, const auto& visit) {
  visit("RunId", run.run_id);
  visit("StartTimestamp", run.started_micros);
  visit("DurationMs", run.duration_ms);
  visit("ViewsRefreshed", run.views_refreshed);
  visit("ViewsUnchanged", run.views_unchanged);
  visit("ViewsFailed", run.views_failed);
  visit("ViewsSkipped", run.views_skipped);
  visit("TotalRowsProcessed", run.rows_processed);
  visit("TotalRowsDropped", run.rows_dropped);
  visit("TotalWarnings", run.warnings);
  visit("IsAtomic", run.origin.is_atomic);
  visit("IsFull", run.origin.is_full);
}

void VisitMetricsColumns(auto& view, const auto& visit) {
  visit("SchemaName", view.name.schema);
  visit("MLVName", view.name.name);
  visit("IsTask", view.is_task);
  visit("IsRefusedEdit", view.is_refused_edit);
  visit("Reason", view.reason);
  visit("Message", view.message);
  visit("RefreshTimestamp", view.started_micros);
  visit("DurationMs", view.duration_ms);
  visit("TotalRowsProcessed", view.rows_processed);
  visit("TotalRowsDropped", view.rows_dropped);
  visit("RowsInserted", view.rows_inserted);
  visit("RowsDeleted", view.rows_deleted);
  visit("FilesProcessed", view.files_processed);
}

/// Sets the cells of a row by the names of their columns. The other cells stay NULL.
struct CellWriter {
  const Schema& schema;
  Row& row;

  void operator()(std::string_view column, std::integral auto value) const { At(column) = Value(value); }
  void operator()(std::string_view column, std::string_view text) const { At(column) = Value(ToValidUtf8(text)); }
  Value& At(std::string_view column) const {
    return row.at(std::ranges::find(schema, column, &Field::name) - schema.begin());
  }
};

struct CellReader {
  const LedgerRow& row;

  void operator()(std::string_view column, int64_t& field) const { field = row.Number(column); }
  void operator()(std::string_view column, bool& field) const { field = row.Flag(column); }
  void operator()(std::string_view column, std::string& field) const { field = row.Text(column); }
};

/// Returns a query for the rows that LakeViews wrote. A table that an earlier release took over has Fabric's rows too.
std::string OwnRowsSql(const lake::LedgerTable& table, const lake::LocatedTable& located) {
  std::vector<std::string> items;
  for (const Field& field : table.schema) {
    // The table gains newer columns only with its next row.
    const bool is_stored = FindField(located.snapshot->schema(), field.name).has_value();
    items.push_back(fmt::format("CAST({} AS {}) AS {}", is_stored ? Quote(field.name) : "NULL", field.type.ToSql(),
                                Quote(field.name)));
  }
  return fmt::format("SELECT {} FROM {} WHERE RunId IS NOT NULL", fmt::join(items, ", "), located.name.ToSql());
}

}  // namespace

std::vector<std::string> LedgerRow::Texts(std::string_view column) const {
  if (!Has(column)) return {};
  return Decode(Text(column), kRowOfLedger, [](const Json& json) { return json.get<std::vector<std::string>>(); });
}

const Value* LedgerRow::Find(std::string_view column) const {
  const auto found = std::ranges::find(*columns_, column);
  if (found == columns_->end()) return nullptr;
  const Value& value = values_->at(found - columns_->begin());
  return value.is_null() ? nullptr : &value;
}

LedgerReader::LedgerReader(lake::Lake& lake, const lake::LedgerTable& table)
    : lake_(&lake), table_(&table), located_(lake::Locate(lake, table)) {}

void LedgerReader::Query(std::string_view sql, const std::function<void(const LedgerRow&)>& consume) const {
  if (!located_.snapshot) return;
  lake::Catalog catalog(*lake_);
  catalog.Advance(lake::MakeObject(*lake_, located_.name, located_.snapshot));
  const std::string text = fmt::format("WITH ledger AS ({}) {}", OwnRowsSql(*table_, located_), sql);
  const plan::PlanPtr plan = plan::BindQuery(*sql::ParseQuery(text), {.catalog = &catalog});
  const std::vector<std::string> columns = FieldNames(plan::SchemaOf(*plan));
  lake_->engine().Stream({.plan = plan}, [&](const Row& row) { consume(LedgerRow(columns, row)); });
}

std::string InstantSql(int64_t micros) {
  // No refresh lies outside these bounds, and the engine refuses some instants that do.
  constexpr int64_t kYear9999 = 253'370'764'800'000'000;
  return "TIMESTAMP " + QuoteString(FormatTimestamp(std::clamp<int64_t>(micros, 0, kYear9999)));
}

Row RunRow(const lake::RunResult& run) {
  Row row(lake::RunsTable().schema.size());
  const CellWriter set{lake::RunsTable().schema, row};
  const RunSummary summary = Summarize(run);
  VisitRunColumns(summary, set);
  set("Trigger", lake::TriggerName(run.origin.trigger));
  set("Status", lake::StatusName(run.status));
  if (!run.origin.schedule.empty()) set("Schedule", run.origin.schedule);
  if (!run.origin.git_commit.empty()) set("GitCommit", run.origin.git_commit);
  if (!run.warnings.empty()) set("Warnings", Dump(Json(run.warnings)));
  return row;
}

RunSummary ToSummary(const LedgerRow& row) {
  RunSummary run{.origin = lake::RunOrigin{.trigger = lake::TriggerNamed(row.Text("Trigger")),
                                           .schedule = row.Text("Schedule"),
                                           .git_commit = row.Text("GitCommit")},
                 .status = lake::FindStatus(row.Text("Status")).value_or(lake::Status::kFailed)};
  VisitRunColumns(run, CellReader{row});
  return run;
}

std::vector<Row> MetricsRows(const lake::Lake& lake, const lake::RunResult& run) {
  const Schema& schema = lake::MetricsTable().schema;
  std::vector<Row> rows;
  for (const lake::ViewResult& view : run.views) {
    const CellWriter set{schema, rows.emplace_back(schema.size())};
    VisitMetricsColumns(view, set);
    set("Namespace", lake.name() + "." + view.name.schema);
    set("RunId", run.run_id);
    set("Status", lake::StatusName(view.status));
    set("TotalViolations", view.TotalViolations());
    set("ViolationsPerConstraint", view.ViolationsJson());
    set("ActionPerConstraint", lake::EncodeRuleActions(view.rules));
    if (view.policy) set("RefreshPolicy", lake::PolicyName(*view.policy));
    if (!view.warnings.empty()) set("Warnings", Dump(Json(view.WarningsWithoutValues())));
    if (view.error) {
      set("ErrorCode", ErrorCodeName(view.error->code()));
      set("ErrorMessage", view.error->MessageWithoutValues());
    }
    if (view.standing) {
      set("StandingRows", view.standing->rows);
      set("StandingRowsDropped", view.standing->rows_dropped);
      set("StandingViolations", lake::SumOf(view.standing->violations));
      set("StandingViolationsPerConstraint", lake::EncodeViolations(view.standing->violations));
    }
  }
  return rows;
}

ViewEntry ToViewEntry(const LedgerRow& row) {
  lake::ViewResult view{.status = lake::FindStatus(row.Text("Status")).value_or(lake::Status::kFailed),
                        .policy = lake::FindPolicy(row.Text("RefreshPolicy")),
                        .standing = ToStandingTotals(row),
                        .warnings = row.Texts("Warnings")};
  VisitMetricsColumns(view, CellReader{row});
  if (row.Has("ViolationsPerConstraint"))
    view.violations = lake::DecodeViolations(row.Text("ViolationsPerConstraint"), kRowOfLedger);
  if (row.Has("ActionPerConstraint"))
    view.rules = lake::DecodeRuleActions(row.Text("ActionPerConstraint"), kRowOfLedger);
  if (row.Has("ErrorCode")) {
    view.error = ErrorWithoutValues(FindErrorCode(row.Text("ErrorCode")).value_or(ErrorCode::kExecution),
                                    row.Text("ErrorMessage"));
  }
  return {.run_id = row.Text("RunId"), .view = std::move(view)};
}

std::optional<lake::StandingTotals> ToStandingTotals(const LedgerRow& row) {
  if (!row.Has("StandingRows")) return std::nullopt;
  return lake::StandingTotals{
      .rows = row.Number("StandingRows"),
      .rows_dropped = row.Number("StandingRowsDropped"),
      .violations = lake::DecodeViolations(row.Text("StandingViolationsPerConstraint"), kRowOfLedger)};
}

}  // namespace mlv::runs
