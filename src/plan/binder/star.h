#pragma once

#include "plan/binder/expression_binder.h"

namespace mlv::plan {

/// Returns the columns that `*`, `table.*` or `struct.*` stands for, less its EXCEPT list. `star` holds an ast::Star.
Names ExpandStar(const ast::Expression& star, const ExpressionBinder& binder);

/// Builds a struct that has one field for each of `names`.
ExpressionPtr StructOfNames(const Names& names, const Settings& settings);

}  // namespace mlv::plan
