#pragma once

#include "plan/plan.h"

// Converts rows to a schema that has gained or widened columns, matching columns and the fields of structs by name.
namespace mlv::plan {

/// Converts a value to a wider type. Missing fields become NULL, and a nested value that must be text becomes JSON.
ExpressionPtr Conform(const ExpressionPtr& value, const DataType& type, const Settings& settings);

/// Converts the plan's rows to `columns`. Columns that the plan lacks are NULL.
PlanPtr ConformRows(const PlanPtr& rows, const Schema& columns, const Settings& settings);

}  // namespace mlv::plan
