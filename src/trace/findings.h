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

/// "rows", "no_match" and so on.
std::string_view KindName(FindingKind kind);

struct Finding {
  /// How many views lie between it and the chosen rows, which have 0.
  int level = 0;
  FindingKind kind = FindingKind::kRows;
  std::string object;
  std::optional<int64_t> version;
  std::string note;
  /// All the rows that it is about, or null.
  plan::PlanPtr rows;
  std::optional<int64_t> count;
  /// The first of them. Empty where they are sensitive.
  std::vector<Row> sample;
};

/// The columns of findings as the result of a statement, which has the sample as JSON.
Schema ColumnsOfFindings();
Row RowOfFinding(const Finding& finding, TimeZone zone);

}  // namespace mlv::trace
