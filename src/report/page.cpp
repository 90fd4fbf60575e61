#include "report/page.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "report/json.h"
#include "report/series.h"
#include "report/wording.h"

namespace mlv::report {
namespace {

// These limits keep the page of a large lake small enough to send by mail.
constexpr size_t kMostViews = 1000;
constexpr size_t kMostFailures = 100;
constexpr size_t kMostSparklinePoints = 16;

Json SparklineJson(const Report& report, const ViewReport& view) {
  const Series series = TotalSeries(report, view, &Totals::rows_dropped);
  const Series shortened = Shorten(series, kMostSparklinePoints, Merge::kLast);
  const size_t width = StepsPerValue(series.size(), kMostSparklinePoints);
  Json points = Json::array();
  for (size_t index = 0; index < shortened.size(); ++index) {
    if (shortened[index]) points.push_back({{"step", index * width}, {"rows_dropped", *shortened[index]}});
  }
  return points;
}

/// Returns the report's JSON without the parts that the page does not show.
Json ShortReportJson(Report report) {
  report.views.resize(std::min(report.views.size(), kMostViews));
  report.failures.resize(std::min(report.failures.size(), kMostFailures));
  for (Failure& failure : report.failures) failure.message = ShortMessage(failure);
  for (ViewReport& view : report.views) view.rules.clear();
  Json json = ReportJson(report);
  for (size_t index = 0; index < report.views.size(); ++index) {
    json["views"][index]["trend"] = SparklineJson(report, report.views[index]);
  }
  return json;
}

// A page is read long after it was written, so it gives dates even for "the last 30 days".
std::string DescribeScope(const Report& report) {
  const Period dates{.from_micros = report.period.from_micros, .until_micros = report.period.until_micros};
  if (report.selectors.empty()) return DescribePeriod(dates) + " · all views";
  return fmt::format("{} · {}", DescribePeriod(dates), fmt::join(report.selectors, ", "));
}

std::vector<std::string> NotesOn(const Report& report) {
  if (report.views.empty()) return {fmt::format("Nothing to report: {}.", DescribeAbsence(report))};
  std::vector<std::string> notes;
  if (!report.headline.totals) notes.emplace_back("The ledger has no totals for this period.");
  if (report.views.size() > kMostViews || report.failures.size() > kMostFailures) {
    notes.emplace_back("The longest lists are cut short here. `mlv report --format json` has them in full.");
  }
  return notes;
}

/// Escapes each "<", so that no text in the JSON can end the script element that holds it.
std::string ScriptText(const Json& json) {
  std::string text;
  for (const char character : Dump(json)) text += character == '<' ? R"(\u003c)" : std::string_view(&character, 1);
  return text;
}

}  // namespace

std::string ReportPage(const Report& report) {
  constexpr std::string_view kPlaceholder = "MLV_REPORT_JSON";
  const Json saved{{"scope", DescribeScope(report)},
                   {"notes", NotesOn(report)},
                   {"report", ShortReportJson(report)},
                   {"rules", WorstRulesJson(report)}};
  std::string page(PageTemplate());
  return page.replace(page.find(kPlaceholder), kPlaceholder.size(), ScriptText(saved));
}

}  // namespace mlv::report
