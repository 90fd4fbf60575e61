#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time_zone.h"
#include "plan/plan.h"

namespace mlv::trace {

enum class FindingKind : uint8_t {
  kRows,     // Rows of a table or view.
  kKept,     // Rows that a view keeps beside its own: its copy of files, or its events.
  kOrigin,   // The commit or the files that brought some rows.
  kNoMatch,  // The keys for which an outer join found nothing.
  kStopped,  // Rows that got no further.
  kAdded,    // Rows that a commit added.
  kRemoved,  // Rows that a commit removed.
  kRemark,   // Why the trace ends here.
};

/// Returns the kind's name in results, such as "rows" or "no_match".
std::string_view KindName(FindingKind kind);

/// One entry in the result of a trace.
struct Finding {
  /// The distance, in views, from the chosen rows, which are at level 0.
  int level = 0;
  FindingKind kind = FindingKind::kRows;
  std::string object;
  std::optional<int64_t> version;
  std::string note;
  /// All the rows that the finding is about. Null if there are none, or if they are sensitive.
  plan::PlanPtr rows;
  std::optional<int64_t> count;
  /// The first few of `rows`. Empty if they are sensitive.
  std::vector<Row> sample;
};

/// The columns of a trace's result as a table, in which the sample is JSON.
Schema ColumnsOfFindings();
Row RowOfFinding(const Finding& finding, TimeZone zone);

}  // namespace mlv::trace
