#pragma once

#include <cstdint>
#include <vector>

#include "incremental/change.h"

namespace mlv::incremental {

/// A view's stored rows.
struct StoredRows {
  /// A scan with the view's columns, followed by the two of a row's address.
  plan::PlanPtr scan;
  /// The positions of the partition columns, and of the columns of a unique key if one is known.
  std::vector<size_t> partition_columns;
  std::vector<size_t> key_columns;
  /// Whether the view is so small that comparing all its rows is quicker than selecting candidates first.
  bool is_small = false;
};

struct RowsToDelete {
  /// The address of each stored row that must go.
  plan::PlanPtr addresses;
  /// How many addresses there should be. If there are fewer, the view lacks rows that its query gave.
  int64_t count = 0;
};

/// For each row of `deletions` with weight -n, finds n stored rows that are identical to it. `columns` are the change's
/// columns in the view's order. The workspace must be one that runs plans.
RowsToDelete FindRowsToDelete(Change deletions, const plan::Columns& columns, const StoredRows& stored,
                              Workspace& workspace);

}  // namespace mlv::incremental
