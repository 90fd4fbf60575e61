#include "report/report.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "base/calendar.h"
#include "lake/graph.h"
#include "lake/lake.h"
#include "report/period_reader.h"
#include "report/ranking.h"
#include "report/timeline.h"
#include "report/view_history.h"

namespace mlv::report {
namespace {

using Histories = std::map<lake::ObjectName, ViewHistory>;

/// How far before the period to look for a view's totals. It finds a monthly refresh without reading all of a long
/// ledger.
constexpr int64_t kLookBack = 31 * kMicrosPerDay;

void AddTotals(std::optional<Totals>& sum, const std::optional<Totals>& part) {
  if (!part) return;
  if (!sum) sum.emplace();
  sum->rows += part->rows;
  sum->rows_dropped += part->rows_dropped;
  sum->drop_violations += part->drop_violations;
  sum->warn_violations += part->warn_violations;
}

// Without its totals from before the period, a view's first refresh in it would look like a rise.
Histories FollowViews(const PeriodReader& reader, const Period& period, const Timeline& timeline) {
  Histories histories;
  reader.ReadOutcomes(
      {.from_micros = period.from_micros - kLookBack, .until_micros = period.from_micros}, kLookBack,
      [&](const runs::ViewEntry& entry, int64_t /*refreshes*/) { histories[entry.view.name].Open(entry.view); });
  reader.ReadOutcomes(period, timeline.step_micros(), [&](const runs::ViewEntry& entry, int64_t refreshes) {
    histories[entry.view.name].Add(entry, timeline.StepOf(entry), refreshes);
  });
  std::erase_if(histories, [](const auto& history) { return history.second.view().refreshes == 0; });
  return histories;
}

// A view keeps its totals between refreshes. The ledger does not say when a view was dropped, so the totals of a
// dropped view end at its last refresh.
void AddToTrend(const ViewReport& view, std::vector<Step>& trend) {
  const size_t end = view.exists ? trend.size() : view.trend.back().step + 1;
  for (size_t index = 0; index < view.trend.size(); ++index) {
    const auto& [first, quality] = view.trend[index];
    trend[first].quality.failures += quality.failures;
    trend[first].quality.fail_violations += quality.fail_violations;
    const size_t next = index + 1 < view.trend.size() ? view.trend[index + 1].step : end;
    for (size_t step = first; step < next; ++step) AddTotals(trend[step].quality.totals, quality.totals);
  }
}

void AddToHeadline(const ViewReport& view, Headline& headline) {
  headline.failures += view.failures;
  if (!view.exists) return;
  ++headline.views;
  if (view.IsFailing()) ++headline.views_failing;
  if (view.status == lake::Status::kSkipped) ++headline.views_skipped;
  AddTotals(headline.totals, view.totals);
  for (const RuleReport& rule : view.rules) {
    if (rule.action == MismatchAction::kFail) headline.fail_violations += rule.violations.value_or(0);
  }
}

void SumUp(Report& report) {
  for (const ViewReport& view : report.views) {
    AddToTrend(view, report.trend);
    AddToHeadline(view, report.headline);
  }
  for (const Step& step : report.trend) {
    report.headline.runs += step.runs;
    report.headline.successful_runs += step.successful_runs;
  }
}

}  // namespace

bool ViewReport::NeedsAttention() const {
  if (failures > 0) return true;
  if (!exists) return false;
  return status != lake::Status::kCompleted || (totals && totals->rows_dropped + totals->warn_violations > 0);
}

Report ReadReport(lake::Lake& lake, std::span<const std::string> selectors, const Period& period) {
  const std::set<lake::ObjectName> chosen = lake::SelectSteps(lake, lake::Graph::Load(lake), selectors);
  const PeriodReader reader(lake, selectors.empty() ? std::nullopt : std::optional(chosen));
  const Timeline timeline(reader, period);
  Report report{.lake = lake.name(),
                .period = period,
                .selectors = {selectors.begin(), selectors.end()},
                .grain = timeline.grain(),
                .trend = timeline.steps()};
  for (auto& [name, history] : FollowViews(reader, period, timeline)) {
    ViewReport& view = report.views.emplace_back(std::move(history.view()));
    view.name = name;
    view.exists = chosen.contains(name);
    std::ranges::move(history.failures(), std::back_inserter(report.failures));
  }
  SortWorstFirst(report.views);
  std::ranges::stable_sort(report.failures, std::greater{}, &Failure::last_micros);
  SumUp(report);
  return report;
}

}  // namespace mlv::report
