#pragma once

#include "engine/engine.h"
#include "view/holdings.h"
#include "view/view_rules.h"

// A view with frozen rows is its own frozen rows, and those of its query that are not frozen. To that plan the stored
// rows are one more table, which does not change during a refresh. So the rules of increments need nothing new, also
// where the condition follows the clock.
namespace mlv::view {

/// Turns the plan of a view's query, whose first `columns` are stored, into that plan. The rules on rows are changed so
/// that they do not judge frozen ones.
plan::PlanPtr WithFrozenRows(const plan::PlanPtr& query, const Schema& columns, const lake::Definition& definition,
                             const Holdings& holdings, BoundRules& rules);

/// Whether the condition reads a text or a flag, which may well change in a row, and the view has no key by which to
/// tell that row again.
bool MayLoseRowsByFreezing(const Schema& columns, const lake::Definition& definition);

/// Throws kDataAtRisk if `successor` lacks any row that the view has frozen now. Its columns are matched by name, and
/// null stands for no rows. `action` says what would lose them, such as "the rollback".
void RequireFrozenRows(const lake::Object& view, const plan::PlanPtr& successor, engine::Engine& engine,
                       int64_t clock_micros, std::string_view action);

}  // namespace mlv::view
