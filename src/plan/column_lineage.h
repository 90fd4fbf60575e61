#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "plan/plan.h"

// Traces which columns of its tables each of a plan's columns, and its set of rows, depends on.
namespace mlv::plan {

/// How a column of a table affects a value or a row of the result.
enum class Influence : uint8_t {
  // Direct influence: the value is computed from the origin. Over several steps, the one listed later here wins.
  kIdentity,
  kTransformation,
  kAggregation,
  // Indirect influence: the origin only decides which values or rows there are.
  kCondition,  // CASE WHEN, and the FILTER of an aggregate.
  kWindow,     // PARTITION BY and ORDER BY under OVER.
  kFilter,
  kJoin,
  kGroup,
  kSort,
  kRows,  // The rows of one table are made from those of another.
};

constexpr bool IsDirect(Influence influence) { return influence <= Influence::kAggregation; }
/// "identity", "filter" and so on.
std::string_view InfluenceName(Influence influence);

/// A table's column on which a value depends, and the way in which it does.
struct Origin {
  TablePtr table;
  /// The column's position in the table's schema. Empty if only the table's rows matter, as for count(*).
  std::optional<size_t> column;
  Influence influence = Influence::kIdentity;

  auto operator<=>(const Origin&) const = default;
};
using Origins = std::set<Origin>;

struct ColumnLineage {
  /// The origins of each of the plan's columns, in order.
  std::vector<Origins> columns;
  /// The origins that decide which rows there are, and so bear on every column.
  Origins rows;
};

/// Traces the lineage of a plan. `filters` are further conditions on the rows, over any columns within the plan. Pass
/// the plan as the binder gives it, since a repeatable plan reads whole rows to settle ties.
ColumnLineage TraceColumns(const PlanPtr& plan, const Expressions& filters = {});

}  // namespace mlv::plan
