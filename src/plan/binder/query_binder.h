#pragma once

#include <vector>

#include "plan/binder/environment.h"

namespace mlv::plan {

PlanPtr BindQueryIn(const ast::Query& query, const Environment& environment);

/// See ast::DerivedTable.
BoundRelation BindPipeStep(const ast::Query& query, const Environment& environment);

/// The cells of VALUES, each still of its own type. Every row has as many as the first.
std::vector<Expressions> BindValueRows(const ast::Values& values, const Environment& environment);

Environment OutermostEnvironment(const BindContext& context);

}  // namespace mlv::plan
