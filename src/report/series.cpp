#include "report/series.h"

#include <algorithm>

namespace mlv::report {
namespace {

std::optional<int64_t> TotalOf(const Quality& quality, int64_t Totals::* total) {
  return quality.totals ? std::optional((*quality.totals).*total) : std::nullopt;
}

// Expands sparse points into a series, in which each point's value holds until the next point.
template <typename Point, typename Read>
Series Spread(const Report& report, const ViewReport& view, const std::vector<Point>& points, Read read) {
  Series series(report.trend.size());
  size_t end = view.exists ? series.size() : view.trend.back().step + 1;
  for (auto point = points.rbegin(); point != points.rend(); ++point) {
    for (; end > point->step; --end) series[end - 1] = read(*point);
  }
  return series;
}

}  // namespace

Series TotalSeries(const Report& report, int64_t Totals::* total) {
  Series series;
  for (const Step& step : report.trend) series.push_back(TotalOf(step.quality, total));
  return series;
}

Series TotalSeries(const Report& report, const ViewReport& view, int64_t Totals::* total) {
  return Spread(report, view, view.trend, [&](const ViewPoint& point) { return TotalOf(point.quality, total); });
}

Series RuleSeries(const Report& report, const ViewReport& view, const RuleReport& rule) {
  return Spread(report, view, rule.trend, [](const RulePoint& point) { return point.violations; });
}

size_t StepsPerValue(size_t steps, size_t most) { return std::max<size_t>(1, (steps + most - 1) / most); }

Series Shorten(const Series& series, size_t most, Merge merge) {
  const size_t width = StepsPerValue(series.size(), most);
  Series shorter((series.size() + width - 1) / width);
  for (size_t step = 0; step < series.size(); ++step) {
    const std::optional<int64_t>& value = series[step];
    if (!value) continue;
    std::optional<int64_t>& merged = shorter[step / width];
    merged = merge == Merge::kLargest ? std::max(merged, value) : value;
  }
  return shorter;
}

Merge MergeFor(const RuleReport& rule) { return rule.action == MismatchAction::kFail ? Merge::kLargest : Merge::kLast; }

int64_t Largest(const Series& series) { return series.empty() ? 0 : std::ranges::max(series).value_or(0); }

std::optional<int64_t> Change(Series series) {
  std::erase(series, std::nullopt);
  return series.size() < 2 ? std::nullopt : std::optional(*series.back() - *series.front());
}

std::optional<int64_t> RuleChange(Series series, const RuleReport& rule) {
  if (!series.empty() && series.back()) series.back() = rule.violations;
  return Change(std::move(series));
}

}  // namespace mlv::report
