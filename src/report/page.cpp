#include "report/page.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "report/charts.h"
#include "report/html.h"
#include "report/page_style.h"
#include "report/page_tables.h"
#include "report/series.h"
#include "report/wording.h"

namespace mlv::report {
namespace {

// A page is read long after it was written, so it gives dates even for "the last 30 days".
Html PageHeader(const Report& report) {
  const Period dates{.from_micros = report.period.from_micros, .until_micros = report.period.until_micros};
  const std::string views =
      report.selectors.empty() ? "all views" : fmt::format("{}", fmt::join(report.selectors, ", "));
  return Html(R"(<header><h1>Data quality of {}</h1><p class="soft">{}{} · {}</p></header>)", report.lake,
              DescribePeriod(dates), report.period.is_default ? fmt::format(" ({} days)", kDefaultDays) : "", views);
}

Html Verdict(const Report& report) {
  constexpr int64_t kMostNames = 3;
  const int64_t failing = report.headline.views_failing;
  if (failing == 0) return Html(R"(<p class="card verdict ok"><b>No view is failing.</b></p>)");
  std::vector<lake::ObjectName> names;
  for (const ViewReport& view : report.views) {
    if (view.IsFailing() && std::ssize(names) < kMostNames) names.push_back(view.name);
  }
  return Html(R"(<p class="card verdict fail"><b>{} {} failing:</b> <span>{}{}</span></p>)", Counted(failing, "view"),
              failing == 1 ? "is" : "are", lake::JoinNames(names),
              failing > kMostNames ? fmt::format(" and {} more", WithThousands(failing - kMostNames)) : "");
}

Html Figure(std::string_view label, std::string_view figure, std::string_view tone, std::string_view note) {
  return Html(R"(<div class="card"><span class="soft">{}</span><b class="{}">{}</b><small>{}</small></div>)", label,
              tone, figure, note);
}

Html Figures(const Headline& headline) {
  Html figures = Figure("Runs", WithThousands(headline.runs), "", Counted(headline.failures, "view failure"));
  figures += Figure("Success rate", FormatShare(headline.successful_runs, headline.runs), "",
                    fmt::format("{} of {}", WithThousands(headline.successful_runs), Counted(headline.runs, "run")));
  figures +=
      Figure("Views failing now", WithThousands(headline.views_failing), headline.views_failing > 0 ? "fail" : "",
             fmt::format("of {}; {} skipped", WithThousands(headline.views), WithThousands(headline.views_skipped)));
  if (const std::optional<Totals>& totals = headline.totals) {
    figures += Figure("Rows now left out", WithThousands(totals->rows_dropped), totals->rows_dropped > 0 ? "drop" : "",
                      totals->rows_dropped > 0 ? FormatDroppedShare(*totals) + " of all rows" : "every row is kept");
    figures += Figure("Warnings now", WithThousands(totals->warn_violations), totals->warn_violations > 0 ? "warn" : "",
                      "on rows that are kept");
  }
  return Html(R"(<section class="figures">{}</section>)", figures);
}

Html ChartCard(std::string_view title, std::string_view note, const Html& chart) {
  return Html(R"(<div class="card"><h3>{}</h3><small>{}</small>{}</div>)", title, note, chart);
}

Html NoChart(std::string_view reason) { return Html(R"(<p class="nothing">{}</p>)", reason); }

Html TotalChart(const Report& report, int64_t Totals::* total, std::string_view tone, std::string_view noun) {
  const Series series = TotalSeries(report, total);
  if (Largest(series) > 0) return LineChart(report, series, tone, noun);
  return NoChart(std::ranges::max(series) ? "None in this period" : "The ledger has no totals for this period");
}

Html Charts(const Report& report) {
  const bool has_fail_violations =
      std::ranges::any_of(report.trend, [](const Step& step) { return step.quality.fail_violations > 0; });
  Html cards = ChartCard("Rows left out", "Rows that DROP rules keep out of the views",
                         TotalChart(report, &Totals::rows_dropped, "drop", "row"));
  cards += ChartCard("Runs", "In red, those that did not complete every view", RunChart(report));
  cards += ChartCard("Warnings", "Violations of WARN rules in the views",
                     TotalChart(report, &Totals::warn_violations, "warn", "violation"));
  cards += ChartCard("Violations that stopped a refresh", "Of FAIL rules; the views kept their old rows",
                     has_fail_violations ? FailChart(report) : NoChart("None in this period"));
  return Html(R"(<section class="charts">{}</section>)", cards);
}

Html PageBody(const Report& report) {
  if (report.views.empty()) {
    return Html(R"(<p class="card verdict quiet">Nothing to report: {}.</p>)", DescribeAbsence(report));
  }
  return Html(R"({}
{}
<h2>Trends by {}</h2>{}
<h2>Views, worst first</h2>{}
<h2>Worst rules</h2>{}
<h2>Failures</h2>{}
<footer>Rows and violations are totals of whole views, so they mean the same after a full and an incremental refresh.
“Now” is the end of the period, and a change is since its start. Written by LakeViews from its ledger.</footer>)",
              Verdict(report), Figures(report.headline), GrainName(report.grain), Charts(report), ViewTable(report),
              RuleTable(report), FailureTable(report));
}

}  // namespace

std::string ReportPage(const Report& report) {
  return Html(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Data quality of {}</title>
<style>{}</style>
</head>
<body>
{}
{}
</body>
</html>
)",
              report.lake, Html::Constant<kPageStyle>(), PageHeader(report), PageBody(report))
      .markup();
}

}  // namespace mlv::report
