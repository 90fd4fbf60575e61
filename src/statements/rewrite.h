#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "delta/row_tracking.h"
#include "plan/binder.h"
#include "sql/statement.h"
#include "statements/context.h"
#include "write/row_edit.h"

namespace mlv::statements {

/// The table that an UPDATE, DELETE or MERGE changes. Such a statement first finds the addresses of the affected rows,
/// and then edits only the files that hold them.
class Rewrite {
 public:
  /// The table gets those of the `new_columns` that it lacks, in the same commit.
  Rewrite(Context& context, const ast::QualifiedName& name, const std::optional<ast::Identifier>& alias,
          const Schema& new_columns = {});

  const lake::ObjectName& name() const { return table_->name; }
  const storage::Place& place() const { return table_->place; }
  const Schema& schema() const { return commit_.base()->schema(); }
  /// The table's own columns, for binding.
  const plan::NamedColumns& visible() const { return visible_; }
  /// The columns of a row's address: the file's position among the table's files, and the row's number in that file.
  const plan::Column& file_column() const { return all_->columns[schema().size()]; }
  const plan::Column& row_column() const { return all_->columns[schema().size() + 1]; }
  /// The id that an updated row keeps. It is NULL unless the table tracks its rows.
  plan::ExpressionPtr RowId() const;

  const plan::PlanPtr& ScanAll() const { return all_; }
  /// Scans the rows at some addresses, with the table's columns and those that RowId reads.
  plan::PlanPtr ScanAt(const write::RowAddresses& addresses) const;
  /// Returns the address of every row, without reading the rows.
  write::RowAddresses AllAddresses() const;

  /// Returns a row's values before any assignment: the defaults for an insert, and the old values for an update.
  /// Generated columns are computed again in both.
  plan::Expressions UntouchedRow(write::EditKind kind) const;
  /// Throws if a statement may not give the column a value.
  static void RequireAssignable(const Field& column, write::EditKind kind);
  /// Returns UntouchedRow with the assignments applied. Their values may name the columns in `scope`.
  plan::Expressions Assign(write::EditKind kind, const std::vector<ast::Assignment>& assignments,
                           const std::vector<plan::NamedColumns>& scope) const;

  write::RowEdit& edit() { return edit_; }
  /// Adds a row of `values`, one for each of the table's columns, for each row of `input`. An update gives the row's id
  /// as one more value. Throws kDeltaConstraint unless the new rows all meet the `condition`, if there is one.
  int64_t Add(plan::PlanPtr input, plan::Expressions values, write::EditKind kind,
              const ast::ExpressionPtr& condition = nullptr);
  void Commit(std::string operation, delta::Properties metrics);

 private:
  bool keeps_row_ids() const { return delta::KeepsRowIds(commit_.base()->metadata()); }

  Context* context_;
  lake::ObjectPtr table_;
  write::StagedCommit commit_;
  plan::PlanPtr all_;
  plan::NamedColumns visible_;
  write::RowEdit edit_{commit_};
};

/// Executes `INSERT ... REPLACE WHERE`. The columns of `rows` have the names of the table's columns.
void ReplaceRows(Context& context, const ast::Insert& statement, plan::PlanPtr rows, bool evolves_schema);

/// Returns the target of an assignment as a column and then its fields, without any part of the table's `qualifier`.
std::vector<std::string> AssignedPath(const ast::QualifiedName& target, std::span<const std::string> qualifier,
                                      const Schema& columns);

/// Whether the expression is the bare word `DEFAULT`.
bool IsDefaultKeyword(const ast::Expression& value);

/// Appends a column to the input, whose own columns keep their ids. `value` is computed once, however often it is used.
plan::PlanPtr AddColumn(plan::PlanPtr input, const plan::ExpressionPtr& value);

}  // namespace mlv::statements
