#include "runs/ledger_reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/datetime_text.h"
#include "base/json.h"
#include "base/text.h"
#include "engine/engine.h"
#include "lake/catalog.h"
#include "lake/documents.h"
#include "lake/record_json.h"
#include "plan/binder.h"
#include "sql/parser.h"

namespace mlv::runs {
namespace {

constexpr std::string_view kRowOfLedger = "a row of the ledger";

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

ViewEntry ToViewEntry(const LedgerRow& row) {
  lake::ViewResult view{.name = {row.Text("SchemaName"), row.Text("MLVName")},
                        .is_task = row.Flag("IsTask"),
                        .is_refused_edit = row.Flag("IsRefusedEdit"),
                        .status = lake::FindStatus(row.Text("Status")).value_or(lake::Status::kFailed),
                        .policy = lake::FindPolicy(row.Text("RefreshPolicy")),
                        .reason = row.Text("Reason"),
                        .started_micros = row.Number("RefreshTimestamp"),
                        .duration_ms = row.Number("DurationMs"),
                        .rows_processed = row.Number("TotalRowsProcessed"),
                        .rows_dropped = row.Number("TotalRowsDropped"),
                        .rows_inserted = row.Number("RowsInserted"),
                        .rows_deleted = row.Number("RowsDeleted"),
                        .files_processed = row.Number("FilesProcessed"),
                        .standing = ToStandingTotals(row),
                        .message = row.Text("Message"),
                        .warnings = row.Texts("Warnings")};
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
