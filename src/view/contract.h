#pragma once

#include "lake/definition.h"
#include "plan/bind_context.h"
#include "plan/plan.h"

// The columns that a view declares are a contract, against which its query is checked at each binding.
namespace mlv::view {

/// Returns the declared columns. One that is declared without a type has the type of NULL.
Schema DeclaredColumnsOf(const lake::Definition& view);

/// Converts the rows to the declared columns, if there are any. They are matched by name for a streaming table or a
/// query with the same names, and otherwise by position. Throws kSchemaMismatch where they do not fit.
plan::PlanPtr EnforceContract(const plan::PlanPtr& rows, const lake::Definition& view,
                              const plan::BindContext& context);

/// Marks the columns that are declared NOT NULL or are part of a primary key.
void MarkRequiredColumns(const lake::Definition& view, Schema& columns);

}  // namespace mlv::view
