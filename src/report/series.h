#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "report/report.h"

// Trends in the form in which they are drawn.
namespace mlv::report {

/// A value for each step of a report's trend, which is missing where it is not known.
using Series = std::vector<std::optional<int64_t>>;

/// Returns the series of one field of Totals, summed over all views or for a single view.
Series TotalSeries(const Report& report, int64_t Totals::* total);
Series TotalSeries(const Report& report, const ViewReport& view, int64_t Totals::* total);
Series RuleSeries(const Report& report, const ViewReport& view, const RuleReport& rule);

/// How Shorten combines neighbouring steps into one value.
enum class Merge : uint8_t { kLast, kLargest };

/// Returns how many steps must be combined into each value for `steps` steps to fit in `most` values.
size_t StepsPerValue(size_t steps, size_t most);
Series Shorten(const Series& series, size_t most, Merge merge);
/// Returns how to shorten a rule's series. A FAIL rule takes the largest value, so that a brief failure stays visible.
Merge MergeFor(const RuleReport& rule);

/// Returns the largest known value, or 0 if none is known.
int64_t Largest(const Series& series);
/// Returns the last known value minus the first, or nothing if fewer than two are known.
std::optional<int64_t> Change(Series series);
/// Like Change, but ends at the rule's current violations, which for a FAIL rule may be fewer than the last step's
/// peak.
std::optional<int64_t> RuleChange(Series series, const RuleReport& rule);

}  // namespace mlv::report
