#pragma once

#include <string>

#include "engine/spark/expression_sql.h"

namespace mlv::engine::spark {

/// Writes a scalar call as Spark SQL. Most functions keep their names; for the rest it undoes the binder's rewrites.
std::string CallSql(const plan::Expression& call, const ExpressionWriter& writer);

}  // namespace mlv::engine::spark
