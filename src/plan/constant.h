#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "plan/expression.h"

namespace mlv::plan {

/// Whether the value is the same for every row of one query.
bool IsConstant(const ExpressionPtr& expression);

/// Computes a literal, or casts, integer arithmetic, concatenation, arrays and structs over literals. Returns nothing
/// for any other expression. A cast that fails throws.
std::optional<Value> EvaluateConstant(const ExpressionPtr& expression);

/// These return the value of a constant of that type. For NULL or any other expression they throw kTypeMismatch, with a
/// message that names `role`, such as "the count of LIMIT".
int64_t RequireConstantInteger(const ExpressionPtr& expression, std::string_view role);
std::string RequireConstantString(const ExpressionPtr& expression, std::string_view role);

}  // namespace mlv::plan
