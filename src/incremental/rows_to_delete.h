#pragma once

#include <cstdint>
#include <vector>

#include "incremental/change.h"

namespace mlv::incremental {

/// A view's stored rows.
struct StoredRows {
  /// Has the view's columns, and then those of a row's address.
  plan::PlanPtr scan;
  /// By position: the columns that decide a row's file, and those known to tell all rows apart, if any are.
  std::vector<size_t> partition_columns;
  std::vector<size_t> key_columns;
  /// Whether all rows are compared sooner than those worth comparing are found.
  bool is_small = false;
};

struct RowsToDelete {
  /// The address of each stored row that must go.
  plan::PlanPtr addresses;
  /// How many there should be. With fewer, the view does not have the rows that its query gave.
  int64_t count = 0;
};

/// Finds, for each row of `deletions`, whose weight is -n, n stored rows that are identical to it. `columns` are
/// those of the change, in the view's order. The workspace must be one that runs plans.
RowsToDelete FindRowsToDelete(Change deletions, const plan::Columns& columns, const StoredRows& stored,
                              Workspace& workspace);

}  // namespace mlv::incremental
