#include "write/table_writer.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/append.h"
#include "base/error_code.h"
#include "delta/schema_rules.h"
#include "delta/text_annotations.h"
#include "engine/engine.h"
#include "engine/sources.h"
#include "lake/catalog.h"
#include "lake/columns.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "lake/ledger_tables.h"
#include "plan/fields_by_name.h"
#include "write/clustering.h"
#include "write/computed_columns.h"
#include "write/locks.h"
#include "write/namespace.h"
#include "write/table_rules.h"

namespace mlv::write {
namespace {

void RefuseView(const lake::Object& object) {
  object.RequireChangeable();
  if (object.kind == lake::ObjectKind::kTable) return;
  throw Error({.code = ErrorCode::kViewIsReadOnly,
               .message = object.Describe() + " takes its rows from its query, and cannot be written to",
               .hint = object.kind == lake::ObjectKind::kPlainView
                           ? "Change the tables that it reads."
                           : "Change the tables that it reads, then refresh it."});
}

bool ReadsTable(const plan::PlanPtr& plan, const storage::Place& table) {
  return std::ranges::any_of(engine::DeltaSourcesOf(plan), [&](const engine::DeltaSource* source) {
    return source->snapshot()->location() == table;
  });
}

delta::Metadata NewTableMetadata(const TableWrite& write) {
  delta::Metadata metadata{
      .description = write.comment,
      .schema = write.columns ? *write.columns : lake::StorableColumns(plan::SchemaOf(*write.query.plan)),
      .properties = write.properties};
  lake::RefuseDuplicateColumns(metadata.schema);
  metadata.partition_columns = lake::RequireColumns(metadata.schema, write.partition_columns, write.name.Quoted());
  for (const auto& [key, value] : write.properties) lake::RefuseReservedProperty(key);
  StoreClusterColumns(lake::RequireColumns(metadata.schema, write.cluster_by, write.name.Quoted()),
                      metadata.properties);
  return metadata;
}

void PrepareTable(StagedCommit& commit, const TableWrite& write) {
  delta::Transaction& transaction = commit.transaction();
  if (commit.base() && write.mode != WriteMode::kAppend) transaction.RemoveAll();
  if (!commit.base() || write.mode == WriteMode::kReplace) {
    transaction.SetMetadata(NewTableMetadata(write));
    CheckColumnRules(transaction.metadata().schema, write.settings, commit.lake().engine());
    // Constraints that cannot be checked are refused now, and not with the first row.
    const TableRules rules(commit.folder(), transaction.metadata(),
                           plan::MakeValues(transaction.metadata().schema, {})->columns, write.settings);
    if (commit.base()) UpdateLiquidClustering(*commit.base(), transaction);
  } else if (write.evolves_schema) {
    if (auto evolved = WithNewColumns(transaction.metadata(), plan::SchemaOf(*write.query.plan)))
      commit.Alter(*std::move(evolved));
  }
}

/// Adds the fields that only `given` has, at any depth. Returns whether there were any.
bool AddNewFields(Schema& fields, const Schema& given) {
  bool has_grown = false;
  for (const Field& field : given) {
    const std::optional<size_t> index = FindField(fields, field.name);
    if (!index) {
      Append(fields, delta::AdoptColumns(lake::StorableColumns({field}), {}));
      has_grown = true;
    } else if (DataType& type = fields[*index].type; type.IsNested() && type.id() == field.type.id()) {
      Schema inner = type.fields();
      has_grown = AddNewFields(inner, field.type.fields()) || has_grown;
      type = type.WithFields(std::move(inner));
    }
  }
  return has_grown;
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

TableWritten WriteTable(lake::Catalog& catalog, const TableWrite& write) {
  lake::Lake& lake = catalog.lake();
  if (write.name.is_attached()) lake::ThrowInOtherLake(write.name.lake);
  lake::RefuseLedger(write.name);
  const lake::ObjectPtr table = catalog.Find(write.name);
  if (table && write.mode == WriteMode::kCreate) lake::ThrowExists(*table);
  if (table) RefuseView(*table);
  if (!table && !write.create_schema) lake::RequireSchema(lake.root(), write.name.schema);

  const storage::Place folder = table ? table->place : FolderForNewTable(lake, write.name);
  StagedCommit commit(lake, folder, table ? table->RequireSnapshot() : nullptr,
                      &lake.engine(write.engine, write.settings));
  delta::Transaction& transaction = commit.transaction();
  PrepareTable(commit, write);

  int64_t rows = 0;
  if (engine::Query query = write.query; query.plan) {
    if (write.mode != WriteMode::kAppend || ReadsTable(query.plan, folder)) transaction.MarkTableRead();
    if (write.evolves_schema) query.plan = WithFieldsByName(query.plan, transaction.metadata().schema);
    rows = WriteNewRows(commit, query, write.name, write.settings).rows_written;
  }
  if (table && write.mode == WriteMode::kAppend && rows == 0) return {.version = table->snapshot->version()};
  // Whoever emptied the table may have left the marks of its former rows.
  if (table && write.mark_rows && table->snapshot->files().empty()) transaction.RemoveAll();
  if (write.mark_rows) transaction.SetRowMarks(write.mark_rows());
  DescribeWrite(transaction, write, !table, rows);
  return {.rows = rows, .version = commit.Commit()->version(), .created = !table, .warnings = commit.warnings()};
}

lake::ObjectPtr GetWritableTable(lake::Catalog& catalog, const lake::ObjectName& name) {
  lake::RefuseLedger(name.WithoutLake());
  if (name.is_attached()) {
    catalog.lakes().RequireWritable(name);
    lake::Catalog& owner = catalog.Of(name.lake);
    FinishIntents(owner.lake());
    owner.Get(name.WithoutLake());  // What that lake only borrows is not its to change.
  }
  lake::ObjectPtr table = name.is_attached() ? catalog.GetReadable(name) : catalog.Get(name);
  RefuseView(*table);
  table->RequireSnapshot();
  return table;
}

std::optional<delta::Metadata> WithNewColumns(delta::Metadata metadata, const Schema& given) {
  lake::RefuseDuplicateColumns(given);
  if (!AddNewFields(metadata.schema, given)) return std::nullopt;
  for (Field& column : metadata.schema) delta::RefreshLengthAnnotation(column);
  return metadata;
}

plan::PlanPtr WithFieldsByName(const plan::PlanPtr& rows, const Schema& table) {
  plan::Expressions values;
  for (const plan::Column& column : rows->columns)
    values.push_back(
        plan::OrderFieldsByName(plan::MakeReference(column), table[FindField(table, column.name).value()].type));
  return plan::MakeProject(rows, std::move(values), FieldNames(plan::SchemaOf(*rows)));
}

std::optional<Schema> FindColumns(lake::Lake& lake, const lake::ObjectName& name) {
  lake::Catalog catalog(lake);
  if (!catalog.FindReadable(name)) return std::nullopt;
  const auto resolved = catalog.Resolve(lake::RequestFor(name));
  if (const auto* view = std::get_if<plan::InlineView>(&resolved)) return lake::ColumnsOf(*view, catalog);
  return std::get<plan::TablePtr>(resolved)->schema();
}

}  // namespace mlv::write
