#pragma once

#include <optional>

#include "plan/functions/function.h"
#include "sql/expression.h"

namespace mlv::plan {

/// Rewrites a call so that its named arguments are positional, and so that a plain expression becomes a lambda where
/// the function takes one. Returns nothing if the call needs neither change.
std::optional<ast::Call> WithPlainArguments(const ast::Call& call, const FunctionSpec& function);

}  // namespace mlv::plan
