#pragma once

#include "plan/expression.h"

// Which expressions may raise an error for some rows and not for others. Those must see only the rows that Spark would
// give them. The answers err towards yes, which costs only speed.

namespace mlv::engine {

/// Whether this node itself can raise, whatever its children do. An aggregate counts as safe, as DuckDB never moves it.
bool NodeCanRaise(const plan::Expression& node);

/// Whether the expression or any part of it can raise. It does not look into the plans of subqueries.
bool CanRaise(const plan::ExpressionPtr& expression);

}  // namespace mlv::engine
