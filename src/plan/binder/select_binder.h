#pragma once

#include "plan/binder/environment.h"

namespace mlv::plan {

/// A SELECT with its ORDER BY, which may use what the select list leaves out.
PlanPtr BindSelect(const ast::Select& select, const std::vector<ast::SortItem>& order_by,
                   const Environment& environment);

/// The same for a step of a pipe; see ast::DerivedTable.
BoundRelation BindSelectAsStep(const ast::Select& select, const std::vector<ast::SortItem>& order_by,
                               const Environment& environment);

/// ORDER BY over the finished rows of a set operation or VALUES.
PlanPtr BindOrderBy(PlanPtr input, const std::vector<ast::SortItem>& order_by, const Environment& environment);

}  // namespace mlv::plan
