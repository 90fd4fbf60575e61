#pragma once

#include <vector>

#include "plan/binder/environment.h"

namespace mlv::plan {

PlanPtr BindQueryIn(const ast::Query& query, const Environment& environment);

/// The cells of VALUES, each still of its own type. Every row has as many as the first.
std::vector<Expressions> BindValueRows(const ast::Values& values, const Environment& environment);

/// The same rows, cast to `types`.
PlanPtr CoerceColumns(PlanPtr input, const std::vector<DataType>& types, const Settings& settings);

/// A plan that outputs exactly these names.
PlanPtr ProjectNames(PlanPtr input, const Names& names);

Environment OutermostEnvironment(const BindContext& context);

}  // namespace mlv::plan
