#pragma once

#include <utility>
#include <vector>

#include "trace/finder.h"

namespace mlv::trace {

/// Rows for which an outer join found nothing.
struct MissingMatch {
  /// What the side without a match reads.
  std::vector<plan::TablePtr> tables;
  /// The values that were looked for.
  plan::PlanPtr keys;
};

struct Provenance {
  /// Each table's rows, with their addresses.
  std::vector<std::pair<plan::TablePtr, plan::PlanPtr>> rows;
  std::vector<MissingMatch> missing;
  /// Whether the query gives any of the wanted rows.
  bool is_found = false;
};

/// The rows of a query's tables that make the `wanted` rows, which have its columns by position. Rows are told apart by
/// the values that the query reads, so those that it cannot tell apart all count.
Provenance FindProvenance(const plan::PlanPtr& query, const plan::PlanPtr& wanted, Finder& finder);

}  // namespace mlv::trace
