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
  /// The added and the removed rows. Each is null if there are none.
  plan::TablePtr added;
  plan::TablePtr removed;
  /// Further changes from the change feed, or null. These rows have the table's columns and then Delta's
  /// `_change_type`.
  plan::TablePtr feed;
  /// The table positions of the columns of `added` and `removed`, if those omit columns that the plan does not read.
  std::vector<size_t> columns;
  /// The table positions of the columns in which `added` and `removed` have no value in common.
  std::vector<size_t> disjoint_columns;
};
using TableChanges = std::map<plan::TablePtr, TableChange>;

/// A plan's rows before and after the change.
struct Forms {
  plan::PlanPtr before;
  plan::PlanPtr after;
};

/// Gives each node of a plan its old form and its change; the node itself is its new form. The plan must be repeatable
/// (see plan/repeatable.h), since rows that go are found by computing them again.
class Derivation {
 public:
  /// Pass `earlier_clock` if the clock has moved too. The plan must then pass OnlyFiltersReadClock.
  Derivation(TableChanges tables, Workspace& workspace, std::optional<int64_t> earlier_clock = std::nullopt);
  Derivation(const Derivation&) = delete;
  Derivation& operator=(const Derivation&) = delete;

  /// Registers one more changed table. Call it before asking about any plan that reads the table.
  void AddTable(const plan::TablePtr& table, TableChange change) { tables_[table] = std::move(change); }

  /// Returns the node's old form: the same columns, over the tables as they were.
  plan::PlanPtr Old(const plan::PlanPtr& node) { return old_forms_.Apply(node); }
  bool ReadsChangedTable(const plan::PlanPtr& node) { return Old(node) != node; }
  bool ReadsChangedTable(const plan::ExpressionPtr& expression) { return old_forms_.Apply(expression) != expression; }

  Change ChangeOf(const plan::PlanPtr& node);
  /// Returns the node's net change. Only that is safe to compute on, since others may contain rows that never existed.
  Change NetChangeOf(const plan::PlanPtr& node);
  /// Returns the node's net change, computed now, so that it is known to be empty if it is.
  Change HeldChangeOf(const plan::PlanPtr& node);

  /// Returns the node's old and new rows that have the keys. The old rows are held, and the new ones follow from them
  /// and the change without reading the tables again. `after` also has the inserted rows with other keys.
  Forms LookUp(const plan::PlanPtr& node, const Keys& keys);
  /// Like LookUp, for old rows that the caller has found and held.
  Forms WithChange(const plan::PlanPtr& node, const plan::PlanPtr& before);

  /// Supplies a change that was worked out in another way, as from partial results. Call it before anything asks for
  /// it.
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
