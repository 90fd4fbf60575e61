#include "report/period_reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <utility>

#include "base/calendar.h"
#include "base/text.h"

namespace mlv::report {
namespace {

constexpr int64_t kRefreshesInSlice = 100'000;

// The counts of a completed refresh matter to a report only where the ledger has no list of the rules.
constexpr std::string_view kOutcomesSql = R"(
    SELECT * FROM (
      SELECT *, row_number() OVER in_order AS position,
             outcome = lag(outcome) OVER in_order AND outcome = lead(outcome) OVER in_order AS is_repeat
      FROM (
        SELECT SchemaName, MLVName, RefreshTimestamp, RunId, Status, ErrorCode, ErrorMessage,
               if(Status = 'Failed', Message, NULL) AS Message, ViolationsPerConstraint, ActionPerConstraint,
               StandingRows, StandingRowsDropped, StandingViolationsPerConstraint,
               concat_ws(' ', CAST(unix_micros(RefreshTimestamp) div {step} AS STRING), Status, ErrorCode,
                         ActionPerConstraint, if(StandingRows IS NULL, 'no totals', NULL),
                         if(Status = 'Completed' AND ActionPerConstraint IS NOT NULL, NULL, ViolationsPerConstraint))
                 AS outcome
        {refreshes})
      WINDOW in_order AS (PARTITION BY SchemaName, MLVName ORDER BY RefreshTimestamp))
    WHERE is_repeat IS NOT TRUE
    ORDER BY RefreshTimestamp, position)";

constexpr std::string_view kLatestSql = R"(
    SELECT * FROM (
      SELECT SchemaName, MLVName, RefreshTimestamp, RunId, Status, RefreshPolicy, Reason, DurationMs, ErrorCode,
             row_number() OVER (PARTITION BY SchemaName, MLVName, Status, RefreshPolicy ORDER BY RefreshTimestamp DESC)
               AS position
      {refreshes})
    WHERE position <= {count}
    ORDER BY RefreshTimestamp)";

}  // namespace

PeriodReader::PeriodReader(lake::Lake& lake, const std::optional<std::set<lake::ObjectName>>& views)
    : ledger_(lake, lake::MetricsTable()) {
  if (!views) return;
  std::map<std::string, std::vector<std::string>> by_schema;
  for (const lake::ObjectName& view : *views) by_schema[view.schema].push_back(QuoteString(view.name));
  view_condition_ = "false";
  for (const auto& [schema, names] : by_schema)
    view_condition_ +=
        fmt::format(" OR SchemaName = {} AND MLVName IN ({})", QuoteString(schema), fmt::join(names, ", "));
}

std::vector<RunGroup> PeriodReader::RunsByStep(const Period& period, int64_t step_micros) const {
  return ReadRunGroups(fmt::format(
      "SELECT min(earliest) AS earliest, max(latest) AS latest, count(*) AS runs, sum(successful) AS successful "
      "FROM ({}) GROUP BY unix_micros(earliest) div {} ORDER BY 1",
      RunsSql(period), step_micros));
}

std::vector<RunGroup> PeriodReader::EachRun(const Period& period) const {
  return ReadRunGroups(fmt::format("SELECT *, 1 AS runs FROM ({}) ORDER BY earliest, RunId", RunsSql(period)));
}

void PeriodReader::ReadOutcomes(const Period& period, int64_t step_micros, const Consumer& consume) const {
  for (const Period& slice : Slice(period)) {
    std::map<lake::ObjectName, int64_t> positions;
    ledger_.Query(fmt::format(kOutcomesSql, fmt::arg("step", step_micros), fmt::arg("refreshes", RefreshesSql(slice))),
                  [&](const runs::LedgerRow& row) {
                    const runs::ViewEntry entry = runs::ToViewEntry(row);
                    const int64_t position = row.Number("position");
                    consume(entry, position - std::exchange(positions[entry.view.name], position));
                  });
  }
}

std::vector<runs::ViewEntry> PeriodReader::ReadLatestOfEachKind(const Period& period, size_t count) const {
  std::vector<runs::ViewEntry> entries;
  for (const Period& slice : Slice(period)) {
    ledger_.Query(fmt::format(kLatestSql, fmt::arg("refreshes", RefreshesSql(slice)), fmt::arg("count", count)),
                  [&](const runs::LedgerRow& row) { entries.push_back(runs::ToViewEntry(row)); });
  }
  return entries;
}

std::string PeriodReader::RefreshesSql(const Period& period) const {
  return fmt::format(
      "FROM ledger WHERE RefreshTimestamp >= {} AND RefreshTimestamp < {} AND IsRefusedEdit IS NOT TRUE AND ({})",
      runs::InstantSql(period.from_micros), runs::InstantSql(period.until_micros), view_condition_);
}

std::string PeriodReader::RunsSql(const Period& period) const {
  return fmt::format(
      "SELECT RunId, min(RefreshTimestamp) AS earliest, max(RefreshTimestamp) AS latest, "
      "min(if(Status = 'Completed', 1, 0)) AS successful {} GROUP BY RunId",
      RefreshesSql(period));
}

std::vector<RunGroup> PeriodReader::ReadRunGroups(const std::string& sql) const {
  std::vector<RunGroup> groups;
  ledger_.Query(sql, [&](const runs::LedgerRow& row) {
    groups.push_back({.run_id = row.Text("RunId"),
                      .first_micros = row.Number("earliest"),
                      .last_micros = row.Number("latest"),
                      .runs = row.Number("runs"),
                      .successful_runs = row.Number("successful")});
  });
  return groups;
}

std::vector<Period> PeriodReader::Slice(const Period& period) const {
  std::vector<Period> slices;
  int64_t refreshes_in_slice = 0;
  ledger_.Query(fmt::format("SELECT min(RefreshTimestamp) AS earliest, max(RefreshTimestamp) AS latest, count(*) AS "
                            "refreshes {} GROUP BY unix_micros(RefreshTimestamp) div {} ORDER BY 1",
                            RefreshesSql(period), kMicrosPerDay),
                [&](const runs::LedgerRow& day) {
                  refreshes_in_slice += day.Number("refreshes");
                  if (slices.empty() || refreshes_in_slice > kRefreshesInSlice) {
                    slices.push_back({.from_micros = day.Number("earliest")});
                    refreshes_in_slice = day.Number("refreshes");
                  }
                  slices.back().until_micros = day.Number("latest") + 1;
                });
  return slices;
}

}  // namespace mlv::report
