#pragma once

#include <cstdint>

#include "refresh/refresh_plan.h"

// What refreshes cost, in rows, as far as the logs tell. No past timing is used, since it would go stale.
namespace mlv::refresh {

/// The rows of all the tables that a plan scans.
int64_t EstimateInputRows(const plan::PlanPtr& plan);

/// As Workspace::CountRowsPerKey, from the ranges of integer columns.
double EstimateRowsPerKey(const plan::PlanPtr& plan, const plan::Expressions& key);

/// How many rows an increment may keep and compute again before a rebuild would have been cheaper. It is low enough
/// that giving up then wastes only a small part of a rebuild's time.
int64_t RowBudget(const RefreshPlan& plan);

/// What finding a source's true change may cost, so that it stays well below a rebuild.
source::Allowance AllowanceOf(const RefreshPlan& plan);

/// Whether the sources' changes alone would use up the budget. What they lead to shows only while they are applied.
bool IsRebuildCheaper(const RefreshPlan& plan);

}  // namespace mlv::refresh
