#include "statements/information_schema.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "delta/column_rule.h"
#include "delta/properties.h"
#include "lake/documents.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "sql/parser.h"
#include "view/binding.h"

namespace mlv::statements {
namespace {

Value YesOrNo(bool is_so) { return Value(is_so ? "YES" : "NO"); }
Value NumberIf(bool has_one, int64_t number) { return has_one ? Value(number) : Value(); }

bool IsFunction(const lake::Object& object) {
  return object.definition && sql::IsFunctionText(object.definition->query);
}

std::string TableTypeOf(const lake::Object& object) {
  if (object.kind == lake::ObjectKind::kTable) return object.shortcut ? "EXTERNAL" : "MANAGED";
  if (object.kind == lake::ObjectKind::kPlainView) return "VIEW";
  return object.definition && object.definition->is_streaming ? "STREAMING_TABLE" : "MATERIALIZED_VIEW";
}

// Each function below gives one object's rows in a table of information_schema, without the three naming columns.

std::vector<Row> TableInformation(lake::Catalog& /*catalog*/, const lake::Object& object) {
  const bool is_stored = object.kind != lake::ObjectKind::kPlainView;
  return {{Value(TableTypeOf(object)), is_stored ? Value("DELTA") : Value(), TextOrNull(object.comment)}};
}

std::vector<Row> ViewInformation(lake::Catalog& /*catalog*/, const lake::Object& object) {
  if (!object.definition) return {};
  return {{TextOrNull(object.definition->query), YesOrNo(object.kind == lake::ObjectKind::kMaterializedView)}};
}

std::vector<Row> RoutineInformation(lake::Catalog& /*catalog*/, const lake::Object& object) {
  return {{Value("FUNCTION"), Value(object.RequireDefinition().query), TextOrNull(object.comment)}};
}

std::vector<Row> ColumnInformation(lake::Catalog& catalog, const lake::Object& object) {
  const auto partitions = object.snapshot ? object.snapshot->metadata().partition_columns : std::vector<std::string>();
  std::vector<Row> rows;
  for (const Field& column : ColumnsOfObject(catalog, object)) {
    const delta::ColumnRule rule = delta::RuleOf(column);
    const DataType& type = column.type;
    const std::string spelling = type.ToSql();
    const auto partition = std::ranges::find(partitions, column.name);
    rows.push_back({Value(column.name), Value(std::ssize(rows)), TextOrNull(rule.default_sql), YesOrNo(column.nullable),
                    Value(type.ToDeclaredString()), Value(spelling.substr(0, spelling.find_first_of("(<"))),
                    NumberIf(type.length() > 0, type.length()), NumberIf(type.Is(TypeId::kDecimal), type.precision()),
                    NumberIf(type.Is(TypeId::kDecimal), type.scale()), YesOrNo(rule.identity.has_value()),
                    TextOrNull(rule.generated_sql),
                    NumberIf(partition != partitions.end(), partition - partitions.begin()),
                    TextOrNull(lake::DecodeColumnComment(column.metadata).value_or(""))});
  }
  return rows;
}

std::vector<Row> ConstraintInformation(lake::Catalog& /*catalog*/, const lake::Object& object) {
  std::vector<Row> rows;
  for (const auto& [name, check] : delta::CheckConstraints({.properties = object.properties}))
    rows.push_back({Value(name), Value("CHECK"), Value(fmt::format("CHECK ({})", check))});
  for (const lake::Constraint& constraint :
       object.definition ? object.definition->constraints : std::vector<lake::Constraint>()) {
    const ast::Rule rule = sql::ParseRule(constraint.rule);
    const auto* key = std::get_if<ast::UniqueRule>(&rule.node);
    constexpr std::array kKinds{"CHECK", "UNIQUE", "FOREIGN KEY", "DROP LIMIT"};
    rows.push_back({Value(constraint.name),
                    Value(key != nullptr && key->is_primary ? "PRIMARY KEY" : kKinds.at(rule.node.index())),
                    Value(constraint.rule)});
  }
  return rows;
}

struct InformationTable {
  std::string_view name;
  std::vector<Row> (*rows_of_object)(lake::Catalog&, const lake::Object&);
  std::string_view columns;
};

constexpr auto kInformationTables = std::to_array<InformationTable>({
    {"tables", TableInformation, "table_type STRING, data_source_format STRING, comment STRING"},
    {"views", ViewInformation, "view_definition STRING, is_materialized STRING"},
    {"routines", RoutineInformation, "routine_type STRING, routine_definition STRING, comment STRING"},
    {"table_constraints", ConstraintInformation,
     "constraint_name STRING, constraint_type STRING, constraint_definition STRING"},
    {"columns", ColumnInformation,
     "column_name STRING, ordinal_position INT, column_default STRING, is_nullable STRING, full_data_type STRING, "
     "data_type STRING, character_maximum_length INT, numeric_precision INT, numeric_scale INT, is_identity STRING, "
     "generation_expression STRING, partition_index INT, comment STRING"},
});

}  // namespace

Schema ColumnsOfObject(lake::Catalog& catalog, const lake::Object& object) try {
  return object.snapshot ? object.snapshot->schema() : view::ColumnsOfPlainView(catalog, object.name);
} catch (const Error& error) {
  if (error.code() == ErrorCode::kCancelled) throw;
  return {};
}

std::vector<Relation> Session::ListRelations(const std::function<bool(const lake::ObjectName&)>& is_wanted,
                                             bool with_columns) {
  lake::Catalog catalog(*state_->lake);
  std::vector<Relation> relations;
  for (const std::string& schema : lake::ListSchemas(state_->lake->root())) {
    for (const lake::ObjectName& name : lake::ListCandidates(state_->lake->root(), schema)) {
      if (name.is_of_function() || !state_->MaySee(name) || !is_wanted(name)) continue;
      const lake::ObjectPtr object = catalog.Find(name);
      if (!object || lake::IsPrivate(object->properties)) continue;
      relations.push_back({.name = name,
                           .is_plain_view = object->kind == lake::ObjectKind::kPlainView,
                           .comment = object->comment,
                           .columns = with_columns ? ColumnsOfObject(catalog, *object) : Schema()});
    }
  }
  return relations;
}

plan::PlanPtr PlanInformation(lake::Catalog& catalog, const SessionState& session, const std::string& table) {
  const Value lake_name(catalog.lake().name());
  std::vector<Row> rows;
  if (table == "schemata") {
    for (const std::string& schema : lake::ListSchemas(catalog.lake().root())) {
      if (session.MaySee(schema)) rows.push_back({lake_name, Value(schema)});
    }
    return plan::MakeValues(sql::ParseSchema("catalog_name STRING, schema_name STRING"), rows);
  }
  const auto* kind = std::ranges::find(kInformationTables, table, &InformationTable::name);
  if (kind == kInformationTables.end()) {
    throw Error({.code = ErrorCode::kTableNotFound,
                 .message = "information_schema has no table " + Quote(table),
                 .hint = "It has schemata, tables, columns, views, routines and table_constraints."});
  }
  const bool lists_functions = kind->rows_of_object == RoutineInformation;
  for (const lake::ObjectPtr& object : catalog.List()) {
    if (IsFunction(*object) != lists_functions || !session.MaySee(object->name)) continue;
    std::string name = object->name.name;
    if (lists_functions) name.resize(name.size() - ast::kFunctionSuffix.size());
    for (const Row& row : kind->rows_of_object(catalog, *object))
      rows.push_back(Concatenate({lake_name, Value(object->name.schema), Value(name)}, row));
  }
  return plan::MakeValues(sql::ParseSchema(fmt::format("{0}_catalog STRING, {0}_schema STRING, {0}_name STRING, {1}",
                                                       lists_functions ? "routine" : "table", kind->columns)),
                          rows);
}

}  // namespace mlv::statements
