#pragma once

#include <cstdint>

#include "refresh/refresh_plan.h"

// Estimates what a refresh costs, in rows, from the Delta logs. No past timing is used, since it would go stale.
namespace mlv::refresh {

/// Returns the total number of rows in all the tables that a plan scans.
int64_t EstimateInputRows(const plan::PlanPtr& plan);

/// Implements Workspace::CountRowsPerKey, by dividing a table's rows by the value ranges of its integer key columns.
double EstimateRowsPerKey(const plan::PlanPtr& plan, const plan::Expressions& key);

/// How many rows an increment may keep and compute again before a rebuild would have been cheaper. It is low enough
/// that giving up then wastes only a small part of a rebuild's time.
int64_t RowBudget(const RefreshPlan& plan);

/// Returns how much work a source may spend on finding its true change, so that this stays well below a rebuild.
source::ComparisonBudget ComparisonBudgetOf(const RefreshPlan& plan);

/// Whether the sources' changes alone exceed the budget. The work that they cause further up shows only while they are
/// applied.
bool IsRebuildCheaper(const RefreshPlan& plan);

}  // namespace mlv::refresh
