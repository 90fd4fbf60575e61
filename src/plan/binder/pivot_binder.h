#pragma once

#include "plan/binder/environment.h"

namespace mlv::plan {

/// Binds PIVOT as an aggregation that groups by every column which the clause does not mention. It has a filtered copy
/// of each aggregate for each value of IN.
BoundRelation BindPivot(const ast::Pivot& pivot, const Environment& environment);

/// Binds UNPIVOT as a generator over an array that has one struct for each group of columns.
BoundRelation BindUnpivot(const ast::Unpivot& unpivot, const Environment& environment);

}  // namespace mlv::plan
