#pragma once

#include <vector>

#include "statements/context.h"
#include "statements/variables.h"

// The variables of DECLARE, which have types and values. Those of `${name}` are only text; see variables.h.
namespace mlv::statements {

/// Computes an expression that may read variables and tables.
Variable ComputeValue(Context& context, const ast::Expression& expression);

/// Gives the variables the values in the query's one row, or NULL if it has none.
void AssignVariables(Context& context, const std::vector<ast::QualifiedName>& names, const ast::Query& query);

/// Computes each `IDENTIFIER(expression)` after `offset`, and returns the string literal to put in place of the
/// expression. The parser accepts only literals there, and a view's stored text must not depend on the session.
std::vector<Substitution> FindComputedNames(SessionState& session, std::string_view script, size_t offset);

}  // namespace mlv::statements
