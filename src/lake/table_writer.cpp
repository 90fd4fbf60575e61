#include "lake/table_writer.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/sources.h"
#include "lake/clustering.h"
#include "lake/columns.h"
#include "lake/layout.h"
#include "lake/ledger.h"
#include "lake/namespace.h"

namespace mlv::lake {
namespace {

void RefuseView(const Object& object) {
  object.RequireChangeable();
  if (object.kind == ObjectKind::kTable) return;
  throw Error({.code = ErrorCode::kViewIsReadOnly,
               .message = object.Describe() + " takes its rows from its query, and cannot be written to",
               .hint = object.kind == ObjectKind::kPlainView ? "Change the tables that it reads."
                                                             : "Change the tables that it reads, then refresh it."});
}

bool ReadsTable(const plan::PlanPtr& plan, const storage::Place& table) {
  return std::ranges::any_of(plan::TablesRead(plan), [&](const plan::TablePtr& read) {
    const auto* source = dynamic_cast<const engine::DeltaSource*>(read.get());
    return source != nullptr && source->snapshot()->location() == table;
  });
}

delta::Metadata NewTableMetadata(const TableWrite& write) {
  delta::Metadata metadata{
      .description = write.comment,
      .schema = write.columns ? *write.columns : StorableColumns(plan::SchemaOf(*write.query.plan)),
      .properties = write.properties};
  RefuseDuplicateColumns(metadata.schema);
  metadata.partition_columns = RequireColumns(metadata.schema, write.partition_columns, write.name.Quoted());
  for (const auto& [key, value] : write.properties) RefuseReservedProperty(key);
  StoreClusterColumns(RequireColumns(metadata.schema, write.cluster_by, write.name.Quoted()), metadata.properties);
  return metadata;
}

void DescribeWrite(delta::Transaction& transaction, const TableWrite& write, bool is_new, int64_t rows) {
  const delta::Properties metrics{{"numOutputRows", std::to_string(rows)}};
  if (is_new || write.mode == WriteMode::kReplace) {
    transaction.SetOperation(
        fmt::format("{} TABLE{}", is_new ? "CREATE" : "REPLACE", write.query.plan ? " AS SELECT" : ""), {}, metrics);
  } else {
    transaction.SetOperation("WRITE", {{"mode", write.mode == WriteMode::kAppend ? "Append" : "Overwrite"}}, metrics);
  }
}

}  // namespace

TableWritten WriteTable(Lake& lake, const TableWrite& write) {
  FinishIntents(lake);
  TableWritten written;
  RetryOnConflict([&] {
    Catalog catalog(lake);
    written = WriteTable(catalog, write);
  });
  return written;
}

TableWritten WriteTable(Catalog& catalog, const TableWrite& write) {
  Lake& lake = catalog.lake();
  if (write.name.is_attached()) ThrowInOtherLake(write.name.lake);
  RefuseLedger(write.name);
  const ObjectPtr table = catalog.Find(write.name);
  if (table && write.mode == WriteMode::kCreate) ThrowExists(*table);
  if (table) RefuseView(*table);
  if (!table && !write.create_schema) RequireSchema(lake.root(), write.name.schema);

  const storage::Place folder = table ? table->place : FolderForNewTable(lake, write.name);
  StagedCommit commit(lake, folder, table ? table->RequireSnapshot() : nullptr,
                      &lake.engine(write.engine, write.settings));
  delta::Transaction& transaction = commit.transaction();
  if (table && write.mode != WriteMode::kAppend) transaction.RemoveAll();
  if (!table || write.mode == WriteMode::kReplace) transaction.SetMetadata(NewTableMetadata(write));

  int64_t rows = 0;
  if (engine::Query query = write.query; query.plan) {
    if (write.mode != WriteMode::kAppend || ReadsTable(query.plan, folder)) transaction.MarkTableRead();
    query.plan = MatchColumns(query.plan, transaction.metadata().schema, write.name, write.settings);
    rows = commit.Write(query).rows_written;
  }
  if (table && write.mode == WriteMode::kAppend && rows == 0) return {.version = table->snapshot->version()};
  // Whoever emptied the table may have left the marks of its former rows.
  if (table && write.mark_rows && table->snapshot->files().empty()) transaction.RemoveAll();
  if (write.mark_rows) transaction.SetRowMarks(write.mark_rows());
  DescribeWrite(transaction, write, !table, rows);
  return {.rows = rows, .version = commit.Commit()->version(), .created = !table, .warnings = commit.warnings()};
}

ObjectPtr GetWritableTable(Catalog& catalog, const ObjectName& name) {
  RefuseLedger(name.WithoutLake());
  if (name.is_attached()) {
    catalog.lakes().RequireWritable(name);
    Catalog& owner = catalog.Of(name.lake);
    FinishIntents(owner.lake());
    owner.Get(name.WithoutLake());  // What that lake only borrows is not its to change.
  }
  ObjectPtr table = name.is_attached() ? catalog.GetReadable(name) : catalog.Get(name);
  RefuseView(*table);
  table->RequireSnapshot();
  return table;
}

std::optional<Schema> FindColumns(Lake& lake, const ObjectName& name) {
  Catalog catalog(lake);
  if (!catalog.FindReadable(name)) return std::nullopt;
  const auto resolved = catalog.Resolve(RequestFor(name));
  if (const auto* view = std::get_if<plan::InlineView>(&resolved)) return ColumnsOf(*view, catalog);
  return std::get<plan::TablePtr>(resolved)->schema();
}

}  // namespace mlv::lake
