#pragma once

#include <vector>

#include "incremental/workspace.h"
#include "plan/plan.h"

namespace mlv::incremental {

/// What happened to the rows of a plan, as a bag of signed rows: new = old + change.
struct Change {
  /// The plan's columns and `weight`, in any order. Null when nothing changed.
  plan::PlanPtr rows;
  /// An INT: how many copies of the row came, or if it is negative, went.
  plan::Column weight;
  bool has_insertions = false;
  bool has_deletions = false;
  /// No rows cancel each other, so each is one that the plan really gave or gives.
  bool is_net = true;
  /// No row occurs twice.
  bool is_distinct = false;
  /// Every weight is 1 or -1.
  bool has_unit_weights = true;
  /// In each of these columns, no row that came has the value of one that went, as when the oldest rows go and new ones
  /// come. The change stays net for as long as it keeps one of them.
  std::vector<plan::ColumnId> disjoint_columns;

  bool empty() const { return rows == nullptr; }
  /// All but the weight.
  plan::Columns columns() const;
  /// The same kind of change with rows that were computed from these, and still have the weight.
  Change WithRows(plan::PlanPtr other) const;
};

Change Insertion(const plan::PlanPtr& rows);
Change Deletion(const plan::PlanPtr& rows);

/// The change that undoes this one.
Change Reversed(const Change& change);

/// Each term has at least these columns.
Change Sum(const plan::Columns& columns, const std::vector<Change>& terms);
/// after - before, for plans with the same columns.
Change Difference(const plan::PlanPtr& after, const plan::PlanPtr& before);

/// One row for each distinct row whose weights do not cancel. Rows are distinct if any reader could tell them apart.
Change Net(const Change& change);
/// Computes the change now, so that it is known to be empty if it is.
Change Hold(Change change, Workspace& workspace);
/// The change itself if it is net, and otherwise its net form, held.
Change Settle(const Change& change, Workspace& workspace);

/// The rows with a positive weight of a change that is net, each as often as its weight says, without the weight.
plan::PlanPtr InsertedRows(const Change& change);

/// What to compare in place of `value` so that only identical values are equal: -0.0 is not 0.0, and maps compare.
plan::ExpressionPtr ExactKey(const plan::ExpressionPtr& value);

}  // namespace mlv::incremental
