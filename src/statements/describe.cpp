#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"
#include "delta/log.h"
#include "lake/columns.h"
#include "lake/documents.h"
#include "lake/lake.h"
#include "plan/binder.h"
#include "plan/functions/registry.h"
#include "sql/parser.h"
#include "statements/details.h"
#include "statements/execute.h"

namespace mlv::statements {
namespace {

Schema ColumnsOfName(Context& context, const ast::QualifiedName& name) {
  return At(name.position, [&] {
    const auto resolved = context.Resolve({.name = name, .default_schema = context.session().schema});
    if (const auto* view = std::get_if<plan::InlineView>(&resolved)) return lake::ColumnsOf(*view, context);
    return std::get<plan::TablePtr>(resolved)->schema();
  });
}

std::optional<std::string> FindTextOfFunction(Context& context, const ast::QualifiedName& written) {
  const ast::QualifiedName name = sql::NameOfFunction(written);
  if (const TemporaryView* temporary = context.FindTemporaryView(name)) return temporary->query.query;
  if (!lake::IsValidNamePart(name.parts.back())) return std::nullopt;
  const lake::ObjectPtr stored = context.catalog().FindReadable(context.NameInAnyLake(name));
  return stored && stored->definition ? std::optional(stored->definition->query) : std::nullopt;
}

Row ColumnRow(const Field& field) {
  return {Value(field.name), Value(field.type.ToString()),
          TextOrNull(lake::DecodeColumnComment(field.metadata).value_or(""))};
}

std::vector<Row> ColumnRows(const Schema& schema) {
  std::vector<Row> rows;
  std::ranges::transform(schema, std::back_inserter(rows), ColumnRow);
  return rows;
}

Row LabelRow(const std::string& label, const std::string& value = "") {
  return {Value(label), Value(value), Value("")};
}

void AddPartitionRows(const delta::Metadata& table, std::vector<Row>& rows) {
  if (table.partition_columns.empty()) return;
  rows.push_back(LabelRow("# Partition Information"));
  rows.push_back({Value("# col_name"), Value("data_type"), Value("comment")});
  for (const std::string& name : table.partition_columns) {
    rows.push_back(ColumnRow(table.schema[lake::RequireColumn(table.schema, name, "the table")]));
  }
}

Schema DescriptionColumns() { return TextColumns({"col_name", "data_type", "comment"}); }

Value TextMap(const delta::Properties& properties) {
  Value::Items entries;
  for (const auto& [key, value] : properties) entries.emplace_back(Value::Items{Value(key), Value(value)});
  return Value(std::move(entries));
}

Value TextArray(const std::vector<std::string>& texts) { return Value(Value::Items(texts.begin(), texts.end())); }

template <typename Type>
Value ValueOrNull(const std::optional<Type>& value) {
  return value ? Value(*value) : Value();
}

delta::SnapshotPtr SnapshotOf(Context& context, const ast::QualifiedName& name) {
  return At(name.position, [&] { return context.GetReadable(name)->RequireSnapshot(); });
}

// Formats a signature, as in "name(text string) -> int".
std::string UsageOf(std::string_view name, std::string_view signature) {
  const size_t arrow = signature.rfind("->");
  if (arrow == std::string_view::npos) return fmt::format("{}({})", name, signature);
  return fmt::format("{}({}) {}", name, Trim(signature.substr(0, arrow)), signature.substr(arrow));
}

}  // namespace

void Execute(Context& context, const ast::ShowColumns& statement) {
  std::vector<Row> rows;
  for (const Field& field : ColumnsOfName(context, statement.table)) rows.push_back({Value(field.name)});
  context.Show(TextColumns({"col_name"}), rows);
}

void Execute(Context& context, const ast::DescribeTable& statement) {
  std::vector<Row> rows = ColumnRows(ColumnsOfName(context, statement.table));
  if (context.FindTemporaryView(statement.table) == nullptr) {
    const lake::ObjectPtr object = context.GetReadable(statement.table);
    if (object->snapshot) AddPartitionRows(object->snapshot->metadata(), rows);
    if (statement.extended) {
      rows.push_back(LabelRow(""));
      rows.push_back(LabelRow("# Detailed Table Information"));
      for (const auto& [label, value] : DetailsOf(context.lake(), *object)) rows.push_back(LabelRow(label, value));
    }
  }
  context.Show(DescriptionColumns(), rows);
}

void Execute(Context& context, const ast::DescribeQuery& statement) {
  context.Show(DescriptionColumns(), ColumnRows(plan::SchemaOf(*plan::BindQuery(*statement.query, context.Binding()))));
}

void Execute(Context& context, const ast::DescribeHistory& statement) {
  const delta::Log log(SnapshotOf(context, statement.table)->location(), context.lake().database());
  std::vector<Row> rows;
  for (const delta::Commit& commit : log.History(statement.limit)) {
    const delta::CommitInfo& info = commit.actions.info;
    rows.push_back({Value(commit.version), Value(commit.timestamp * 1000), TextOrNull(info.operation),
                    TextMap(info.parameters), ValueOrNull(info.read_version), ValueOrNull(info.is_blind_append),
                    TextMap(info.metrics), TextOrNull(info.engine)});
  }
  context.Show(
      sql::ParseSchema(
          "version BIGINT, timestamp TIMESTAMP, operation STRING, operationParameters MAP<STRING, STRING>, "
          "readVersion BIGINT, isBlindAppend BOOLEAN, operationMetrics MAP<STRING, STRING>, engineInfo STRING"),
      rows);
}

void Execute(Context& context, const ast::DescribeDetail& statement) {
  const delta::SnapshotPtr snapshot = SnapshotOf(context, statement.table);
  const lake::ObjectPtr object = context.GetReadable(statement.table);
  const delta::Metadata& metadata = snapshot->metadata();
  const Row row{Value("delta"),
                Value(metadata.id),
                Value(FullNameOf(context.lake(), *object)),
                TextOrNull(metadata.description),
                Value(object->place.path()),
                metadata.created_time ? Value(*metadata.created_time * 1000) : Value(),
                Value(snapshot->timestamp() * 1000),
                TextArray(metadata.partition_columns),
                Value(static_cast<int64_t>(snapshot->files().size())),
                Value(snapshot->SizeInBytes()),
                TextMap(UserProperties(*object)),
                Value(snapshot->protocol().reader_version),
                Value(snapshot->protocol().writer_version),
                TextArray(snapshot->protocol().writer_features)};
  context.Show(sql::ParseSchema(
                   "format STRING, id STRING, name STRING, description STRING, location STRING, createdAt TIMESTAMP, "
                   "lastModified TIMESTAMP, partitionColumns ARRAY<STRING>, numFiles BIGINT, sizeInBytes BIGINT, "
                   "properties MAP<STRING, STRING>, minReaderVersion INT, minWriterVersion INT, "
                   "tableFeatures ARRAY<STRING>"),
               {row});
}

void Execute(Context& context, const ast::DescribeFunction& statement) {
  const std::string name = ToLower(fmt::to_string(fmt::join(statement.name.parts, ".")));
  const plan::FunctionSpec* function = plan::FindFunction(name);
  if (function == nullptr || function->summary.empty()) {
    if (const std::optional<std::string> text = FindTextOfFunction(context, statement.name)) {
      context.Show(TextColumns({"function_desc"}), {{Value("Function: " + name)}, {Value(*text)}});
      return;
    }
    throw Error({.code = ErrorCode::kUnresolvedFunction,
                 .message = fmt::format("the function {} is unknown or not supported", Quote(name)),
                 .position = statement.name.position,
                 .hint = SuggestNames(name, plan::FunctionNames())});
  }
  std::vector<Row> rows{{Value("Function: " + name)}};
  for (const plan::FunctionForm& form : function->forms)
    rows.push_back({Value("Usage: " + UsageOf(name, form.signature))});
  rows.push_back({Value(function->summary)});
  context.Show(TextColumns({"function_desc"}), rows);
}

}  // namespace mlv::statements
