#pragma once

#include "plan/plan.h"

// Brings rows to columns that have grown since, matching columns and the fields of structs by name.
namespace mlv::plan {

/// The value as a type that holds it. The fields that it lacks are NULL, and a nested value becomes text as JSON.
ExpressionPtr Conform(const ExpressionPtr& value, const DataType& type, const Settings& settings);

/// The plan's rows under these columns, of which those that it lacks are NULL.
PlanPtr ConformRows(const PlanPtr& rows, const Schema& columns, const Settings& settings);

}  // namespace mlv::plan
