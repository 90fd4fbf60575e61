#include "cli/report_printer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "base/text.h"
#include "cli/printer.h"
#include "cli/terminal.h"
#include "report/ranking.h"
#include "report/series.h"
#include "report/wording.h"
#include "sql/parser.h"

namespace mlv::cli {
namespace {

using report::Report;
using report::RuleReport;
using report::Totals;
using report::ViewReport;

constexpr size_t kWorstShown = 10;
constexpr size_t kFailuresShown = 5;

Value TotalCell(const ViewReport& view, int64_t Totals::* total) {
  return view.totals ? Value((*view.totals).*total) : Value();
}

Value ActionCell(const RuleReport& rule) { return rule.action ? Value(ActionName(*rule.action)) : Value(); }

// Returns a sparkline with the change, such as "▁▁▃█ +12". Only zero gets the lowest bar.
Value TrendCell(const report::Series& series, report::Merge merge, std::optional<int64_t> change) {
  constexpr size_t kWidth = 15;
  constexpr std::array<std::string_view, 8> kBars = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  if (!change) return {};
  const report::Series values = report::Shorten(series, kWidth, merge);
  const auto largest = static_cast<double>(std::max<int64_t>(report::Largest(values), 1));
  std::string text;
  for (const std::optional<int64_t>& value : values) {
    const double height = std::ceil(static_cast<double>(value.value_or(0)) / largest * (kBars.size() - 1));
    text += value ? kBars.at(static_cast<size_t>(std::max(height, 0.0))) : " ";
  }
  return Value(text + " " + report::FormatChange(change));
}

void PrintSectionTitle(std::string_view title, size_t shown, size_t total) {
  const std::string part =
      shown < total ? fmt::format(" ({} of {})", shown, WithThousands(static_cast<int64_t>(total))) : "";
  WriteResults(fmt::format("\n{}{}\n", Styled(title, Style::kBold, stdout), part));
}

void PrintHeadline(const Report& report) {
  const report::Headline& headline = report.headline;
  const std::string subject =
      report.selectors.empty() ? report.lake : fmt::format("{}", fmt::join(report.selectors, ", "));
  WriteResults(fmt::format("{}, {}\n", Styled("Data quality of " + Printable(subject), Style::kBold, stdout),
                           report::DescribePeriod(report.period)));
  WriteResults(fmt::format("  runs               {}, {} successful\n", WithThousands(headline.runs),
                           report::FormatShare(headline.successful_runs, headline.runs)));
  WriteResults(fmt::format(
      "  views failing now  {} of {}{}\n",
      Styled(WithThousands(headline.views_failing), headline.views_failing > 0 ? Style::kRed : Style::kGreen, stdout),
      WithThousands(headline.views),
      headline.views_skipped > 0 ? fmt::format(", and {} skipped", WithThousands(headline.views_skipped)) : ""));
  if (!headline.totals) {
    WriteResults("  rows now left out  not known\n");
    return;
  }
  const Totals& totals = *headline.totals;
  WriteResults(fmt::format("  rows now left out  {}{}\n  warnings now       {}\n", WithThousands(totals.rows_dropped),
                           totals.rows_dropped > 0 ? fmt::format(" ({})", report::FormatDroppedShare(totals)) : "",
                           WithThousands(totals.warn_violations)));
}

void PrintWorstViews(const Report& report) {
  const auto total = static_cast<size_t>(std::ranges::count_if(report.views, &ViewReport::NeedsAttention));
  if (total == 0) return;
  std::vector<Row> rows;
  for (const ViewReport& view : std::span(report.views).first(std::min(total, kWorstShown))) {
    const report::Series dropped = report::TotalSeries(report, view, &Totals::rows_dropped);
    rows.push_back({Value(view.name.ToString()), Value(report::StateName(view)), TotalCell(view, &Totals::rows),
                    TotalCell(view, &Totals::warn_violations), Value(view.failures),
                    TotalCell(view, &Totals::rows_dropped),
                    TrendCell(dropped, report::Merge::kLast, report::Change(dropped))});
  }
  PrintSectionTitle("Worst views", rows.size(), total);
  PrintListing(
      Format::kTable,
      "view STRING, state STRING, rows BIGINT, warnings BIGINT, failures BIGINT, left_out BIGINT, trend STRING", rows);
}

void PrintWorstRules(const Report& report) {
  const std::vector<report::RankedRule> rules = report::WorstRules(report);
  if (rules.empty()) return;
  std::vector<Row> rows;
  for (const auto& [view, rule] : rules | std::views::take(kWorstShown)) {
    const report::Series series = report::RuleSeries(report, *view, *rule);
    rows.push_back({Value(view->name.ToString()), Value(rule->name), ActionCell(*rule), Value(rule->failures),
                    NumberOrNull(rule->violations),
                    TrendCell(series, report::MergeFor(*rule), report::RuleChange(series, *rule))});
  }
  PrintSectionTitle("Worst rules", rows.size(), rules.size());
  PrintListing(Format::kTable,
               "view STRING, rule STRING, action STRING, failures BIGINT, violations BIGINT, trend STRING", rows);
}

// Messages are too long for a column, so each has a line of its own.
void PrintFailure(const report::Failure& failure) {
  std::string line = fmt::format("{} UTC  {}", report::FormatMinute(failure.last_micros), failure.view.ToString());
  for (const lake::Violations& rule : failure.rules) {
    line += fmt::format("  {} ({})", rule.constraint, Counted(rule.count, "violation"));
  }
  if (failure.count > 1) line += fmt::format("  {} times in a row", WithThousands(failure.count));
  WriteResults(fmt::format("{}{}\n  [{}] {}\n", Printable(line),
                           failure.resolved ? "  " + Styled("resolved", Style::kGreen, stdout) : "",
                           Printable(failure.code), Printable(report::ShortMessage(failure))));
}

Row CsvRow(const Report& report, const ViewReport& view, const RuleReport* rule) {
  Row row{Value(view.name.ToString()),
          Value(view.exists),
          Value(lake::StatusName(view.status)),
          WholeSeconds(view.last_refresh_micros),
          Value(view.refreshes),
          Value(view.failures),
          TotalCell(view, &Totals::rows),
          TotalCell(view, &Totals::rows_dropped)};
  if (rule == nullptr) return row;
  row.insert(row.end(),
             {Value(rule->name), ActionCell(*rule), NumberOrNull(rule->violations),
              NumberOrNull(report::RuleChange(report::RuleSeries(report, view, *rule), *rule)), Value(rule->failures)});
  return row;
}

}  // namespace

void PrintReportSummary(const Report& report) {
  PrintHeadline(report);
  PrintWorstViews(report);
  PrintWorstRules(report);
  if (report.failures.empty()) return;
  PrintSectionTitle("Recent failures", kFailuresShown, report.failures.size());
  std::ranges::for_each(report.failures | std::views::take(kFailuresShown), PrintFailure);
}

void PrintReportCsv(const Report& report) {
  const Schema schema = sql::ParseSchema(
      "view STRING, exists BOOLEAN, status STRING, last_refresh_utc TIMESTAMP, refreshes BIGINT, "
      "failures BIGINT, rows BIGINT, rows_dropped BIGINT, rule STRING, action STRING, violations BIGINT, "
      "change BIGINT, rule_failures BIGINT");
  std::vector<Row> rows;
  for (const ViewReport& view : report.views) {
    if (view.rules.empty()) rows.emplace_back(CsvRow(report, view, nullptr)).resize(schema.size());
    for (const RuleReport& rule : view.rules) rows.push_back(CsvRow(report, view, &rule));
  }
  MakePrinter(Format::kCsv)->Print(schema, rows);
}

}  // namespace mlv::cli
