#pragma once

#include <vector>

#include "incremental/workspace.h"
#include "plan/plan.h"

namespace mlv::incremental {

/// What happened to the rows of a plan, as a bag of signed rows: new = old + change.
struct Change {
  /// The changed rows, with the plan's columns and `weight` in any order. Null when nothing changed.
  plan::PlanPtr rows;
  /// An INT column: how many copies of the row were inserted or, if it is negative, deleted.
  plan::Column weight;
  bool has_insertions = false;
  bool has_deletions = false;
  /// Whether no rows cancel each other, so that each is a row that the plan really gave or gives.
  bool is_net = true;
  /// Whether no row occurs twice.
  bool is_distinct = false;
  /// Whether every weight is 1 or -1.
  bool has_unit_weights = true;
  /// Columns in which no inserted row has the value of a deleted row, as when the oldest rows go and new ones come. The
  /// change stays net for as long as it keeps one of these columns.
  std::vector<plan::ColumnId> disjoint_columns;

  bool empty() const { return rows == nullptr; }
  /// Returns all columns but the weight.
  plan::Columns columns() const;
  /// Returns this change over other rows, which were computed from its own and still have the weight column.
  Change WithRows(plan::PlanPtr other) const;
};

Change Insertion(const plan::PlanPtr& rows);
Change Deletion(const plan::PlanPtr& rows);

/// Returns the change that undoes `change`.
Change Reversed(const Change& change);

/// Adds changes up, over `columns`. Each term must have at least those columns.
Change Sum(const plan::Columns& columns, const std::vector<Change>& terms);
/// Returns after - before, for plans with the same columns.
Change Difference(const plan::PlanPtr& after, const plan::PlanPtr& before);

/// Nets a change: returns one row for each distinct row whose weights do not cancel. Two rows are distinct if any
/// reader could tell them apart.
Change Net(const Change& change);
/// Computes the change now and keeps its rows. Returns an empty change if it has none.
Change Hold(Change change, Workspace& workspace);
/// Returns the change itself if it is net, and otherwise its net form, held.
Change NetAndHold(const Change& change, Workspace& workspace);

/// Returns the rows with a positive weight, each repeated as often as its weight says. The change must be net.
plan::PlanPtr InsertedRows(const Change& change);

/// Returns what to compare in place of `value` so that only identical values are equal: -0.0 is not 0.0, and maps
/// compare.
plan::ExpressionPtr ExactKey(const plan::ExpressionPtr& value);

}  // namespace mlv::incremental
