#include "duck/optimizers.h"

namespace mlv::duck {

std::string_view FaultyOptimizers() {
  return
      // A scan below an aggregate or a limit may see a join's filter before it is filled, and lose rows at random.
      "join_filter_pushdown, "
      // It drops a join that repeats rows.
      "join_elimination, "
      // It takes subplans for equal that are not.
      "common_subplan, "
      // These two lose rows whose keys are NULL, or a window's DISTINCT.
      "top_n_window_elimination, window_self_join, "
      // It lets NULL pass a correlated `<>`, and mixes up the conditions of a subquery that has several.
      "deliminator, "
      // It drops all rows of an anti join whose condition must hold, though the right side may be empty. Our scans of
      // Parquet files have no statistics for it anyway.
      "statistics_propagation, "
      // It reads the wrong field of a struct below ORDER BY with LIMIT.
      "late_materialization, "
      // It skips rows of a table in memory that OFFSET or DISTINCT needs.
      "row_group_pruner";
}

}  // namespace mlv::duck
