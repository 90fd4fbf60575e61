#include <fmt/format.h>

#include "base/text.h"
#include "lake/columns.h"
#include "lake/lake.h"
#include "plan/binder.h"
#include "statements/execute.h"
#include "statements/rewrite.h"
#include "write/table_writer.h"

namespace mlv::statements {
namespace {

// The predicate is tested once on each row, so it need not give the same answer twice.
write::RowAddresses FindMatches(Context& context, const Rewrite& table, const ast::ExpressionPtr& where) {
  plan::PlanPtr rows = table.ScanAll();
  if (where) rows = plan::MakeFilter(rows, plan::BindPredicate(*where, {table.visible()}, context.Binding()));
  return write::CollectAddresses(context.lake().engine(),
                                 context.QueryOf(plan::MakeSelection(rows, {table.file_column(), table.row_column()})));
}

}  // namespace

void Execute(Context& context, const ast::Update& statement) {
  Rewrite table(context, statement.table, statement.alias);
  plan::Expressions row = table.Assign(write::EditKind::kUpdate, statement.assignments, {table.visible()});
  row.push_back(table.RowId());
  const write::RowAddresses matches = FindMatches(context, table, statement.where);
  const int64_t count = write::CountAddresses(matches);
  if (count > 0) {
    table.edit().Remove(matches, write::EditKind::kUpdate);
    table.Add(table.ScanAt(matches), row, write::EditKind::kUpdate);
    table.Commit("UPDATE", {{"numUpdatedRows", std::to_string(count)}});
  }
  context.output().Note(fmt::format("updated {} of {}", Counted(count, "row"), table.name().ToString()));
}

void ReplaceRows(Context& context, const ast::Insert& statement, plan::PlanPtr rows, bool evolves_schema) {
  Rewrite table(context, statement.table, std::nullopt, evolves_schema ? plan::SchemaOf(*rows) : Schema());
  if (evolves_schema) rows = write::WithFieldsByName(rows, table.schema());
  const plan::PlanPtr matched = lake::MatchColumns(rows, table.schema(), table.name(), context.session().settings);
  const Schema given = plan::SchemaOf(*rows);
  plan::Expressions values = table.UntouchedRow(write::EditKind::kDeleteOrInsert);
  for (size_t index = 0; index < values.size(); ++index) {
    if (!FindField(given, table.schema()[index].name)) continue;
    Rewrite::RequireAssignable(table.schema()[index], write::EditKind::kDeleteOrInsert);
    values[index] = plan::MakeReference(matched->columns[index]);
  }
  const write::RowAddresses matches = FindMatches(context, table, statement.replaced);
  const int64_t added = table.Add(matched, std::move(values), write::EditKind::kDeleteOrInsert, statement.replaced);
  const int64_t removed = write::CountAddresses(matches);
  table.edit().Remove(matches);
  table.Commit("WRITE", {{"numOutputRows", std::to_string(added)}, {"numDeletedRows", std::to_string(removed)}});
  context.output().Note(fmt::format("replaced {} of {} with {}", Counted(removed, "row"), table.name().ToString(),
                                    Counted(added, "row")));
}

void Execute(Context& context, const ast::Delete& statement) {
  Rewrite table(context, statement.table, statement.alias);
  const write::RowAddresses matches =
      statement.where ? FindMatches(context, table, statement.where) : table.AllAddresses();
  const int64_t count = write::CountAddresses(matches);
  if (count > 0) {
    table.edit().Remove(matches);
    table.Commit("DELETE", {{"numDeletedRows", std::to_string(count)}});
  }
  context.output().Note(fmt::format("deleted {} from {}", Counted(count, "row"), table.name().ToString()));
}

}  // namespace mlv::statements
