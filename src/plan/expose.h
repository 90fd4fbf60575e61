#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/plan.h"

// Carries columns from within a plan up to its output, for constraints and for explaining rejected rows.
namespace mlv::plan {

struct Exposed {
  /// A plan with the same rows and columns as the original, and perhaps one more column at the end.
  PlanPtr plan;
  /// The column of `plan` that has the wanted value.
  Column column;
};

/// Makes the column `wanted`, from anywhere within the plan, part of its output. Returns nothing if an output row has
/// no single value for it, as above DISTINCT, a set operation or GROUP BY.
std::optional<Exposed> Expose(const PlanPtr& plan, ColumnId wanted);

struct JoinKey {
  /// The column's id in the original plan.
  ColumnId origin = 0;
  /// The name of the table that the column belongs to. Empty for a computed column.
  std::string table;
  /// The output column of the extended plan that carries the key, under the name that it has in the join.
  Column column;
};

/// Extends `plan` by the columns that its joins compare, and returns them. It does nothing unless the plan only joins,
/// filters, sorts and computes columns.
std::vector<JoinKey> ExposeJoinKeys(PlanPtr& plan);

}  // namespace mlv::plan
