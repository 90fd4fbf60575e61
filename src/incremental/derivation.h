#pragma once

#include <map>

#include "incremental/change.h"
#include "incremental/keys.h"
#include "incremental/workspace.h"
#include "plan/transform.h"

namespace mlv::incremental {

/// What happened to a table that a plan reads: table = before + added - removed.
struct TableChange {
  plan::TablePtr before;
  /// Null for no rows.
  plan::TablePtr added;
  plan::TablePtr removed;
  /// More rows, or null. After the table's columns, these have Delta's `_change_type`.
  plan::TablePtr feed;
  /// The positions of the columns that `added` and `removed` have, if they lack some that the plan does not read.
  std::vector<size_t> columns;
  /// The positions in the table of columns in which those two have no value in common.
  std::vector<size_t> disjoint_columns;
};
using TableChanges = std::map<plan::TablePtr, TableChange>;

/// The old and the new form of something.
struct Forms {
  plan::PlanPtr before;
  plan::PlanPtr after;
};

/// Gives each node of a plan its old form and its change; the node itself is its new form. The plan must be repeatable
/// (see plan/repeatable.h), since rows that go are found by computing them again.
class Derivation {
 public:
  /// `earlier_clock` is set if the clock has moved too, and then the plan must pass OnlyFiltersReadClock.
  Derivation(TableChanges tables, Workspace& workspace, std::optional<int64_t> earlier_clock = std::nullopt);
  Derivation(const Derivation&) = delete;
  Derivation& operator=(const Derivation&) = delete;

  /// One more table that has changed. No plan that reads it may have been asked about.
  void AddTable(const plan::TablePtr& table, TableChange change) { tables_[table] = std::move(change); }

  /// The node over the tables as they were. It has the same columns.
  plan::PlanPtr Old(const plan::PlanPtr& node) { return old_forms_.Apply(node); }
  bool ReadsChangedTable(const plan::PlanPtr& node) { return Old(node) != node; }
  bool ReadsChangedTable(const plan::ExpressionPtr& expression) { return old_forms_.Apply(expression) != expression; }

  Change ChangeOf(const plan::PlanPtr& node);
  /// The same, net. Only such rows are safe to compute on: others may be ones that never existed.
  Change SettledChangeOf(const plan::PlanPtr& node);
  /// The same, computed now, so that it is known to be empty if it is.
  Change HeldChangeOf(const plan::PlanPtr& node);

  /// The node's rows that have the keys. The old ones are held, and the new ones follow from those with no second look
  /// at the tables. Of rows with other keys, the new form has just those that came.
  Forms LookUp(const plan::PlanPtr& node, const Keys& keys);
  /// The same, where `before` are the old ones, held.
  Forms WithChange(const plan::PlanPtr& node, const plan::PlanPtr& before);

  /// The change of a node that treats each group of its input alone. `before` are the old rows of the groups that
  /// change.
  Change ChangeOfGroupsFrom(const plan::PlanPtr& node, const plan::PlanPtr& before);

  /// For a node whose change has been worked out in another way, as from stored state. Nothing may have asked for it
  /// yet.
  void SetChange(const plan::PlanPtr& node, Change change) { changes_[node] = std::move(change); }
  bool KnowsChangeOf(const plan::PlanPtr& node) const { return changes_.contains(node); }

  const TableChange& ChangeOf(const plan::Scan& scan) const { return tables_.at(scan.table); }
  const std::optional<int64_t>& earlier_clock() const { return earlier_clock_; }
  Workspace& workspace() const { return workspace_; }

 private:
  TableChanges tables_;
  Workspace& workspace_;
  std::optional<int64_t> earlier_clock_;
  plan::PlanTransform old_forms_;
  std::map<plan::PlanPtr, Change> changes_;
};

}  // namespace mlv::incremental
