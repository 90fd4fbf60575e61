#pragma once

#include "engine/interpreter/scalars.h"

namespace mlv::engine::interpreter {

/// Says to which group each row belongs. A group may have no row.
struct Grouping {
  const Positions& of_rows;
  size_t count = 0;
};

/// Computes an aggregate call for each group. It declines for all but counts, sums, means and extremes, and where a
/// result does not fit its type.
Cells ComputeAggregate(const plan::Expression& call, const Rows& rows, const Grouping& groups, Scalars& scalars);

/// Replaces -0.0 by 0.0 in a grouping key, as Spark does.
Cells WithOneZero(Cells key, const DataType& type, size_t count, Arena& arena);

}  // namespace mlv::engine::interpreter
