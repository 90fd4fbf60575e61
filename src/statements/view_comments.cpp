#include "statements/view_comments.h"

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "delta/schema_json.h"
#include "lake/columns.h"
#include "lake/lake.h"
#include "lake/record.h"
#include "write/record_commit.h"
#include "write/staged_commit.h"

namespace mlv::statements {
namespace {

bool IsOnlyComment(const ast::ColumnChange& change) {
  return change.comment && change.column.parts.size() == 1 && !change.new_name && !change.type && !change.nullable &&
         !change.default_sql && !change.placement;
}

void SetComment(Field& column, const std::string& comment, lake::Definition& definition) {
  if (comment.empty()) {
    definition.column_comments.erase(ToLower(column.name));
    delta::RemoveAnnotation(column, "comment");
  } else {
    definition.column_comments[ToLower(column.name)] = comment;
    delta::SetAnnotation(column, "comment", Dump(comment));
  }
}

}  // namespace

bool CommentOnViewColumns(Context& context, const ast::AlterColumns& statement) {
  const lake::ObjectName name = context.NameInAnyLake(statement.name);
  const lake::ObjectPtr view = name.is_attached() ? nullptr : context.catalog().Find(name);
  if (!view || view->kind != lake::ObjectKind::kMaterializedView ||
      !std::ranges::all_of(statement.changes, IsOnlyComment))
    return false;
  context.GetObject(statement.name)->RequireChangeable();
  lake::Definition definition = view->RequireDefinition();
  delta::Metadata metadata = view->RequireSnapshot()->metadata();
  for (const ast::ColumnChange& change : statement.changes) {
    At(change.column.position, [&] {
      const size_t place = lake::RequireColumn(metadata.schema, change.column.parts[0], view->name.Quoted());
      SetComment(metadata.schema[place], change.comment.value_or(""), definition);
    });
  }
  if (definition == view->RequireDefinition()) return true;
  lake::StoreDefinition(definition, metadata.properties);
  write::StagedCommit commit(context.lake(), view->place, view->snapshot);
  commit.transaction().Alter(std::move(metadata));
  commit.transaction().SetOperation("CHANGE COLUMN");
  // The record vouches for the columns with their comments, so it is written again.
  if (std::optional<lake::Record> record = lake::ReadTrustedRecord(*view->snapshot, context.lake().database()))
    write::AttachRecord(*std::move(record), commit);
  context.Commit(commit);
  context.output().Note("changed the comments of " + view->name.ToString());
  return true;
}

}  // namespace mlv::statements
