#pragma once

#include <string>

#include "plan/binder/expression_binder.h"

// Functions that users have written in SQL. A call is replaced by the function's body, so nothing after the binder
// knows of them.
namespace mlv::plan {

/// Whether a call of this name means a function of Spark or of LakeViews.
bool IsBuiltIn(const std::string& name);
/// The view in which the function of a call would be kept.
ast::QualifiedName ViewOfCall(const std::string& name);

/// Null if there is no such function.
ExpressionPtr TryBindOwnFunction(const ast::Call& call, const ExpressionBinder& binder);
PlanPtr TryBindOwnTableFunction(const ast::Call& call, const ExpressionBinder& binder);

/// The function itself, with NULL for each argument. That shows whether it is sound, and what it reads and gives.
PlanPtr BindFunctionAlone(const ast::Query& definition, const Environment& environment);

}  // namespace mlv::plan
