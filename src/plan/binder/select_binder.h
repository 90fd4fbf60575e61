#pragma once

#include "plan/binder/environment.h"

namespace mlv::plan {

/// Binds a SELECT together with its ORDER BY, which may use columns that the select list leaves out.
PlanPtr BindSelect(const ast::Select& select, const std::vector<ast::SortItem>& order_by,
                   const Environment& environment);

/// Binds like BindSelect for a step of a pipe; see ast::DerivedTable::keeps_tables.
BoundRelation BindSelectAsStep(const ast::Select& select, const std::vector<ast::SortItem>& order_by,
                               const Environment& environment);

/// Binds an ORDER BY over finished rows, such as those of a set operation or VALUES.
PlanPtr BindOrderBy(PlanPtr input, const std::vector<ast::SortItem>& order_by, const Environment& environment);

}  // namespace mlv::plan
