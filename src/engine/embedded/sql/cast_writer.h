#pragma once

#include <string>

#include "duck/fwd.h"
#include "plan/expression.h"

namespace mlv::engine {

/// Writes a Cast whose operand has the SQL `value`. Uses DuckDB's own cast where that is exact, and otherwise a kernel.
std::string WriteCast(const std::string& value, const plan::ExpressionPtr& expression, duck::Database& database);

/// Whether DuckDB's own cast gives Spark's result for every value.
bool IsNativeCastExact(const DataType& from, const DataType& to);

}  // namespace mlv::engine
