#pragma once

#include <string>

#include "plan/binder/expression_binder.h"

// Binds user-defined functions, which are written in SQL. A call is replaced by the function's body, so nothing after
// the binder knows of them.
namespace mlv::plan {

/// Whether a call of this name means a function of Spark or of LakeViews.
bool IsBuiltIn(const std::string& name);
/// Returns the name of the plain view in which a function called `name` would be stored.
ast::QualifiedName ViewOfCall(const std::string& name);

/// These bind a call of a scalar and of a table function. They return null if no user-defined function has the name.
ExpressionPtr TryBindUserFunction(const ast::Call& call, const ExpressionBinder& binder);
PlanPtr TryBindUserTableFunction(const ast::Call& call, const ExpressionBinder& binder);

/// Binds a function's body with NULL for each argument. That validates it, and shows what it reads and returns.
PlanPtr BindFunctionAlone(const ast::Query& definition, const Environment& environment);

}  // namespace mlv::plan
