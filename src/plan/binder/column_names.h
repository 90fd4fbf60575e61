#pragma once

#include <string>

#include "plan/binder/expression_binder.h"

namespace mlv::plan {

/// Returns the name that Spark gives a column without an alias, such as "(a + 1)". The expression must be valid.
std::string DefaultColumnName(const ast::Expression& expression, const ExpressionBinder& binder);

}  // namespace mlv::plan
