#pragma once

#include "plan/binder/expression_binder.h"

namespace mlv::plan {

/// Binds a call of a scalar, aggregate or window function.
ExpressionPtr BindCall(const ast::Call& call, const ExpressionBinder& binder);

/// Whether the call is `count(*)`. Any other star, such as that of `count(s.*)`, stands for its columns.
bool CountsRows(const ast::Call& call);

/// Returns the expression as a call if it calls a generator such as explode, and otherwise null.
const ast::Call* AsGeneratorCall(const ast::Expression& expression);
/// Binds a call of a generator. The result is a Call whose only child is the array or map to turn into rows.
ExpressionPtr BindGeneratorCall(const ast::Call& call, const ExpressionBinder& binder);

/// Adds a condition to every aggregate in the expression, as FILTER does.
ExpressionPtr FilterAggregates(const ExpressionPtr& expression, const ExpressionPtr& condition);

}  // namespace mlv::plan
