#pragma once

#include "plan/binder/environment.h"

namespace mlv::plan {

/// Binds an item of FROM. `left` is the scope of a LATERAL relation: the items to its left, then the enclosing queries.
BoundRelation BindRelation(const ast::Relation& relation, const Environment& environment, const Scope* left = nullptr);

/// Returns a plan with one row and no columns, which is the input of a SELECT without FROM.
PlanPtr MakeOneRow();

}  // namespace mlv::plan
