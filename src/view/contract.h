#pragma once

#include "lake/definition.h"
#include "plan/bind_context.h"
#include "plan/plan.h"

// The columns that a view declares are a contract, which each binding holds its query to.
namespace mlv::view {

/// Their types are that of NULL where none is declared.
Schema DeclaredColumnsOf(const lake::Definition& view);

/// The rows under the declared columns, if there are any. A streaming table takes them by name, and so does a view
/// whose query has the same names; any other takes them by position. Throws kSchemaMismatch where they do not fit.
plan::PlanPtr HoldToContract(const plan::PlanPtr& rows, const lake::Definition& view, const plan::BindContext& context);

/// Marks the columns that are declared NOT NULL or are part of a primary key.
void MarkRequiredColumns(const lake::Definition& view, Schema& columns);

}  // namespace mlv::view
