#pragma once

#include <vector>

#include "plan/binder/environment.h"

namespace mlv::plan {

/// Binds a query, which may be a subquery or the body of a view, within `environment`.
PlanPtr BindQueryIn(const ast::Query& query, const Environment& environment);

/// Binds a step of a pipe, after which the tables of its FROM can still be named; see ast::DerivedTable::keeps_tables.
BoundRelation BindPipeStep(const ast::Query& query, const Environment& environment);

/// Binds the cells of VALUES without casting them to common types. Throws unless all rows have the same length.
std::vector<Expressions> BindValueRows(const ast::Values& values, const Environment& environment);

/// Returns the environment of a statement's own query. `context` must outlive it.
Environment OutermostEnvironment(const BindContext& context);

}  // namespace mlv::plan
