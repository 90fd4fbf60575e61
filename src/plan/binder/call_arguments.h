#pragma once

#include <optional>

#include "plan/functions/function.h"
#include "sql/expression.h"

namespace mlv::plan {

/// The call with its named arguments in their places, and with a lambda around any other expression that stands where
/// the function takes one. Empty if it is so already.
std::optional<ast::Call> WithPlainArguments(const ast::Call& call, const FunctionSpec& function);

}  // namespace mlv::plan
