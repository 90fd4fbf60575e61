#include <fmt/format.h>

#include <algorithm>

#include "base/calendar.h"
#include "base/error_code.h"
#include "base/text.h"
#include "lake/lake.h"
#include "statements/execute.h"
#include "statements/new_views.h"
#include "write/dropped.h"
#include "write/namespace.h"

namespace mlv::statements {
namespace {

Value TimeCell(std::optional<int64_t> millis) { return millis ? Value(*millis * kMicrosPerMilli) : Value(); }

Row RowOf(const lake::Lake& lake, const write::DroppedTable& dropped) {
  const lake::Object& table = *dropped.object;
  return {Value(lake.name()),
          Value(table.name.schema),
          Value(table.name.name),
          Value(write::TableIdOf(table)),
          Value(table.kind == lake::ObjectKind::kTable ? "MANAGED" : "MATERIALIZED_VIEW"),
          TimeCell(dropped.dropped_millis),
          TimeCell(dropped.expires_millis),
          TimeCell(table.snapshot ? table.snapshot->metadata().created_time : std::nullopt)};
}

}  // namespace

void Execute(Context& context, const ast::Undrop& statement) {
  const lake::ObjectName name = statement.id ? lake::ObjectName() : context.NameOf(statement.name);
  const std::vector<write::DroppedTable> dropped = write::ListDropped(context.lake());
  // As in Databricks, UNDROP TABLE also brings back a materialized view.
  const auto found = std::ranges::find_if(dropped, [&](const write::DroppedTable& candidate) {
    const lake::Object& table = *candidate.object;
    if (statement.kind == ast::ObjectKind::kLakeView && table.kind != lake::ObjectKind::kMaterializedView) return false;
    return statement.id ? EqualsIgnoreCase(write::TableIdOf(table), *statement.id) : table.name == name;
  });
  if (found == dropped.end()) {
    const std::string what = statement.id ? "the id " + QuoteString(*statement.id) : "the name " + name.Quoted();
    throw Error({.code = ErrorCode::kTableNotFound,
                 .message = "no dropped table or materialized view has " + what,
                 .position = statement.name.position,
                 .hint =
                     "SHOW TABLES DROPPED lists those that can be brought back. One that was dropped with PURGE, or "
                     "longer ago than its delta.deletedFileRetentionDuration, is gone."});
  }
  const lake::Object& table = *found->object;
  write::UndropTable(context.lake(), table);
  context.output().Note(fmt::format("brought back {} {}", lake::KindName(table.kind), table.name.ToString()));
  BringBackScheduleOfView(context, table.name);
}

void Execute(Context& context, const ast::ShowDropped& statement) {
  Schema columns = TextColumns({"catalogName", "schemaName", "tableName", "tableId", "tableType"});
  for (const char* name : {"deletedAt", "expiresAt", "createdAt"})
    columns.push_back({.name = name, .type = TypeId::kTimestamp});
  // The schema may have been dropped too.
  const std::string schema = statement.schema ? context.SchemaOf(*statement.schema) : "";
  std::vector<Row> rows;
  for (const write::DroppedTable& dropped : write::ListDropped(context.lake())) {
    if (statement.limit && std::ssize(rows) >= *statement.limit) break;
    if (schema.empty() || dropped.object->name.schema == schema) rows.push_back(RowOf(context.lake(), dropped));
  }
  context.Show(columns, rows);
}

}  // namespace mlv::statements
