#pragma once

#include <utility>
#include <vector>

#include "trace/finder.h"

namespace mlv::trace {

/// Rows for which an outer join found nothing.
struct MissingMatch {
  /// The tables that the side without a match reads.
  std::vector<plan::TablePtr> tables;
  /// The values that were looked for.
  plan::PlanPtr keys;
};

/// The source rows from which some rows of a query were computed.
struct Provenance {
  /// The contributing rows of each table, with their addresses.
  std::vector<std::pair<plan::TablePtr, plan::PlanPtr>> rows;
  std::vector<MissingMatch> missing;
  /// Whether the query gives any of the wanted rows.
  bool is_found = false;
};

/// Finds the rows of a query's tables that produce the `wanted` rows, whose columns match the query's by position. Rows
/// are identified by the values that the query reads, so rows that are equal in those values are all included.
Provenance FindProvenance(const plan::PlanPtr& query, const plan::PlanPtr& wanted, Finder& finder);

}  // namespace mlv::trace
