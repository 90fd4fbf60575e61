#pragma once

#include "engine/fwd.h"
#include "view/stored_inputs.h"
#include "view/view_rules.h"

// A view with frozen rows is the union of its own stored frozen rows and the rows of its query that are not frozen. In
// that plan the stored rows are one more table, which does not change during a refresh. So the incremental rules need
// nothing new, even where the condition reads the clock.
namespace mlv::view {

/// Turns the plan of a view's query, whose first `columns` are stored, into that union. It changes the row checks in
/// `rules` so that frozen rows always pass.
plan::PlanPtr WithFrozenRows(const plan::PlanPtr& query, const Schema& columns, const lake::Definition& definition,
                             const StoredInputs& stored_inputs, BoundRules& rules);

/// Whether the condition reads a STRING or BOOLEAN, which may well change in a row, while the view has no key by which
/// to recognise that row again.
bool MayLoseRowsByFreezing(const Schema& columns, const lake::Definition& definition);

/// Throws kDataAtRisk if `successor` lacks any row that the view has frozen now. Its columns are matched by name, and a
/// null plan has no rows. `action` says what would lose them, such as "the rollback".
void RequireFrozenRows(const lake::Object& view, const plan::PlanPtr& successor, engine::Engine& engine,
                       int64_t clock_micros, std::string_view action);

}  // namespace mlv::view
