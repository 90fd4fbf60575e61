#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/binder.h"
#include "sql/statement.h"
#include "statements/context.h"
#include "write/row_edit.h"

namespace mlv::statements {

/// The table of an UPDATE, DELETE or MERGE, which first finds the addresses of the affected rows, and then edits only
/// the files that hold them.
class Rewrite {
 public:
  Rewrite(Context& context, const ast::QualifiedName& name, const std::optional<ast::Identifier>& alias);

  const lake::ObjectName& name() const { return table_->name; }
  const storage::Place& place() const { return table_->place; }
  const Schema& schema() const { return table_->snapshot->schema(); }
  /// The table's own columns, for binding.
  const plan::NamedColumns& visible() const { return visible_; }
  /// Where a row is: a position among the table's files, and a number within that file.
  const plan::Column& file_column() const { return all_->columns[schema().size()]; }
  const plan::Column& row_column() const { return all_->columns.back(); }

  const plan::PlanPtr& ScanAll() const { return all_; }
  /// Those of every row, without reading any.
  write::RowAddresses AllAddresses() const;

  /// `row` after the assignments, whose values may name the columns in `scope`.
  plan::Expressions Assign(plan::Expressions row, const std::vector<ast::Assignment>& assignments,
                           const std::vector<plan::NamedColumns>& scope) const;

  write::RowEdit& edit() { return edit_; }
  /// Adds a row of `values`, one for each of the table's columns, for each row of `input`.
  int64_t Add(plan::PlanPtr input, plan::Expressions values, write::EditKind kind);
  void Commit(std::string operation, delta::Properties metrics);

 private:
  std::vector<std::string> PathOf(const ast::QualifiedName& target) const;

  Context* context_;
  lake::ObjectPtr table_;
  plan::PlanPtr all_;
  plan::NamedColumns visible_;
  write::StagedCommit commit_;
  write::RowEdit edit_{commit_};
};

/// The input's columns with their ids, and then one more. Its value is computed once, however often it is used.
plan::PlanPtr AddColumn(plan::PlanPtr input, const plan::ExpressionPtr& value);

}  // namespace mlv::statements
