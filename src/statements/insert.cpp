#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error_code.h"
#include "base/text.h"
#include "delta/column_rule.h"
#include "lake/columns.h"
#include "plan/binder.h"
#include "plan/coercion.h"
#include "plan/declared_text.h"
#include "plan/functions/resolve.h"
#include "sql/parser.h"
#include "statements/execute.h"
#include "statements/partitions.h"
#include "statements/rewrite.h"
#include "write/computed_columns.h"
#include "write/table_writer.h"

namespace mlv::statements {
namespace {

bool HasValue(const ast::PartitionValue& partition) { return partition.value != nullptr; }

// Returns the table's columns into which the query's columns go, in the query's order.
Schema InsertedColumns(const ast::Insert& statement, const lake::Object& table) {
  const Schema& schema = table.snapshot->schema();
  Schema columns;
  for (const ast::Identifier& name : statement.columns) {
    columns.push_back(
        schema[At(name.position, [&] { return lake::RequireColumn(schema, name.name, table.name.Quoted()); })]);
  }
  lake::RequireColumns(schema, FieldNames(columns), table.name.Quoted());
  if (!columns.empty()) return columns;
  std::ranges::copy_if(schema, std::back_inserter(columns), [&](const Field& field) {
    return std::ranges::none_of(statement.partition, [&](const ast::PartitionValue& partition) {
      return HasValue(partition) && EqualsIgnoreCase(partition.column.name, field.name);
    });
  });
  return columns;
}

// Spark reads a partition's value as text, whatever it looks like.
plan::ExpressionPtr BindPartitionValue(Context& context, const ast::PartitionValue& partition, const DataType& type) {
  const std::string& zone = context.session().settings.time_zone;
  const auto text = plan::MakeCast(plan::BindExpression(*partition.value, {}, context.Binding()), TypeId::kString,
                                   CastMode::kAnsi, zone);
  return plan::MakeCast(plan::MakeCall("nullif", {text, plan::MakeString("")}), type, CastMode::kAnsi, zone);
}

/// Resolves DEFAULT in VALUES. A column that is DEFAULT in every row is removed from the query and from `columns`, and
/// any other DEFAULT is replaced by the column's default.
ast::Query WithoutDefaultKeywords(ast::Query query, Schema& columns) {
  auto* values = std::get_if<ast::Values>(&query.body);
  const auto fits = [&](const auto& row) { return row.size() == columns.size(); };
  if (values == nullptr || !std::ranges::all_of(values->rows, fits)) return query;
  for (size_t index = columns.size(); index-- > 0;) {
    const auto is_default = [&](const auto& row) { return IsDefaultKeyword(*row[index]); };
    if (std::ranges::all_of(values->rows, is_default)) {
      for (auto& row : values->rows) row.erase(row.begin() + static_cast<ptrdiff_t>(index));
      columns.erase(columns.begin() + static_cast<ptrdiff_t>(index));
      continue;
    }
    for (auto& row : values->rows) {
      if (!is_default(row)) continue;
      const delta::ColumnRule rule = delta::RuleOf(columns[index]);
      if (rule.identity)
        ThrowUnsupported("DEFAULT for an identity column in only some of the rows", row[index]->position);
      row[index] = sql::ParseExpression(rule.default_sql.empty() ? "NULL" : rule.default_sql);
    }
  }
  return query;
}

// The rows to insert, under the names of the table's columns.
plan::PlanPtr BindInsertedRows(Context& context, const ast::Insert& statement, const lake::Object& table) {
  plan::PlanPtr rows;
  std::vector<std::string> names;
  if (statement.by_name) {
    rows = plan::BindQuery(*statement.query, context.Binding());
    names = FieldNames(plan::SchemaOf(*rows));
  } else {
    Schema columns = InsertedColumns(statement, table);
    const ast::Query query = WithoutDefaultKeywords(*statement.query, columns);
    rows = plan::BindQueryInto(query, columns, context.Binding());
    names = FieldNames(columns);
  }
  plan::Expressions values = plan::MakeReferences(rows->columns);
  const delta::Metadata& metadata = table.snapshot->metadata();
  for (const ast::PartitionValue& partition : statement.partition) {
    const auto index = FindField(metadata.schema, partition.column.name);
    if (!index || std::ranges::count(metadata.partition_columns, metadata.schema[*index].name) == 0) {
      throw Error(
          {.code = ErrorCode::kUnresolvedColumn,
           .message = fmt::format("{} is not partitioned by {}", table.name.Quoted(), Quote(partition.column.name)),
           .position = partition.column.position});
    }
    if (!HasValue(partition)) continue;
    values.push_back(BindPartitionValue(context, partition, metadata.schema[*index].type));
    names.push_back(partition.column.name);
  }
  return plan::MakeProject(std::move(rows), std::move(values), names);
}

bool IsDynamicOverwrite(const Context& context) {
  const std::string mode = context.session().Setting(kOverwriteModeKey);
  if (mode.empty() || EqualsIgnoreCase(mode, "static")) return false;
  if (EqualsIgnoreCase(mode, "dynamic")) return true;
  throw Error(ErrorCode::kInvalidSetting,
              fmt::format("{} must be static or dynamic, not {}", kOverwriteModeKey, QuoteString(mode)));
}

std::vector<delta::AddFile> FilesOfNamedPartitions(Context& context, const ast::Insert& statement,
                                                   const delta::Snapshot& table) {
  return FilesOfPartitions(context, table, [&](const plan::Columns& columns) {
    plan::ExpressionPtr is_named = plan::MakeBoolean(true);
    for (const ast::PartitionValue& partition : statement.partition) {
      if (!HasValue(partition)) continue;
      const plan::Column& column = *std::ranges::find_if(
          columns, [&](const plan::Column& other) { return EqualsIgnoreCase(other.name, partition.column.name); });
      const auto is_equal =
          plan::MakeCall("<=>", {plan::PadChars(plan::MakeReference(column), column.type),
                                 plan::PadChars(BindPartitionValue(context, partition, column.type), column.type)});
      is_named = plan::MakeCall("and", {is_named, is_equal});
    }
    return is_named;
  });
}

std::vector<delta::AddFile> FilesOfWrittenPartitions(const delta::Snapshot& table,
                                                     std::span<const delta::AddFile> written) {
  const auto is_less = [](const Value& left, const Value& right) { return Compare(left, right) < 0; };
  std::set<Value, decltype(is_less)> partitions;
  for (const delta::AddFile& file : written) partitions.emplace(PartitionOf(table.metadata(), file));
  std::vector<delta::AddFile> files;
  std::ranges::copy_if(table.files(), std::back_inserter(files), [&](const delta::AddFile& file) {
    return partitions.contains(Value(PartitionOf(table.metadata(), file)));
  });
  return files;
}

// Replaces the partitions that the statement names, or in dynamic mode those that get rows. Returns the new rows'
// count.
int64_t OverwritePartitions(Context& context, const ast::Insert& statement, const lake::Object& table,
                            plan::PlanPtr rows, bool evolves_schema) {
  const delta::Snapshot& snapshot = *table.snapshot;
  write::StagedCommit commit(context.LakeOf(table), table.place, table.snapshot, &context.engine());
  if (evolves_schema) {
    if (auto evolved = write::WithNewColumns(snapshot.metadata(), plan::SchemaOf(*rows)))
      commit.Alter(*std::move(evolved));
    rows = write::WithFieldsByName(rows, commit.base()->schema());
  }
  const engine::WriteResult written =
      write::WriteNewRows(commit, context.QueryOf(rows), table.name, context.session().settings);
  delta::Transaction& transaction = commit.transaction();
  for (const delta::AddFile& file : IsDynamicOverwrite(context)
                                        ? FilesOfWrittenPartitions(snapshot, written.files)
                                        : FilesOfNamedPartitions(context, statement, snapshot)) {
    transaction.Remove(file);
  }
  transaction.MarkTableRead();
  transaction.SetOperation("WRITE", {{"mode", "Overwrite"}}, {{"numOutputRows", std::to_string(written.rows_written)}});
  context.Commit(commit);
  return written.rows_written;
}

}  // namespace

void Execute(Context& context, const ast::Insert& statement) {
  const lake::ObjectPtr table = context.GetWritableTable(statement.table);
  const std::string name = table->name.ToString();
  const plan::PlanPtr rows = BindInsertedRows(context, statement, *table);
  const bool evolves_schema = statement.by_name && context.session().MergesSchemas();
  if (statement.replaced) {
    ReplaceRows(context, statement, rows, evolves_schema);
    return;
  }
  if (statement.overwrite && !table->snapshot->metadata().partition_columns.empty() &&
      (IsDynamicOverwrite(context) || std::ranges::any_of(statement.partition, HasValue))) {
    const int64_t count = OverwritePartitions(context, statement, *table, rows, evolves_schema);
    context.output().Note(fmt::format("overwrote partitions of {} with {}", name, Counted(count, "row")));
    return;
  }
  const write::TableWrite write{.name = table->name.WithoutLake(),
                                .mode = statement.overwrite ? write::WriteMode::kOverwrite : write::WriteMode::kAppend,
                                .query = context.QueryOf(rows),
                                .settings = context.session().settings,
                                .engine = lake::DefaultEngine(),
                                .evolves_schema = evolves_schema};
  const write::TableWritten written = write::WriteTable(context.catalog().Of(table->name.lake), write);
  context.WarnOfAll(written.warnings);
  const std::string count = Counted(written.rows, "row");
  context.output().Note(statement.overwrite ? fmt::format("overwrote {} with {}", name, count)
                                            : fmt::format("inserted {} into {}", count, name));
}

void Execute(Context& context, const ast::Truncate& statement) {
  const lake::ObjectPtr table = context.GetWritableTable(statement.table);
  if (!table->snapshot->files().empty()) {
    write::StagedCommit commit(context.LakeOf(*table), table->place, table->snapshot);
    commit.transaction().RemoveAll();
    commit.transaction().SetOperation("TRUNCATE");
    context.Commit(commit);
  }
  context.output().Note("emptied " + table->name.ToString());
}

}  // namespace mlv::statements
