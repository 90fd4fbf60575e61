#include "statements/declarations.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "ingest/folder/location.h"
#include "ingest/folder/settings.h"
#include "lake/columns.h"
#include "plan/view_query.h"
#include "sql/table_names.h"
#include "view/spark_only.h"

namespace mlv::statements {
namespace {

lake::Definition NewDefinition(const Context& context, const ast::QueryPtr& query) {
  return {.query = query ? context.TextAt(query->position) : "",
          .default_schema = context.session().schema,
          .lake_name = context.lake().alias(),
          .settings = context.session().settings};
}

// Databricks's EXPECT is stored as CHECK.
std::string TextOf(const Context& context, const ast::Rule& rule) {
  const auto* check = std::get_if<ast::CheckRule>(&rule.node);
  return check != nullptr ? "CHECK (" + context.TextAt(check->condition->position) + ")"
                          : context.TextAt(rule.position);
}

// Declared columns are another spelling of the option 'schema'.
std::map<std::string, std::string> OptionsOf(const ast::FileClause& files) {
  std::map<std::string, std::string> options;
  std::vector<std::string> columns;
  for (const ast::ColumnDefinition& column : files.columns) {
    if (!column.nullable) ThrowUnsupported("NOT NULL here, in place of CHECK (... IS NOT NULL),", column.name.position);
    columns.push_back(QuoteIfNeeded(column.name.name) + " " + column.type.ToSql());
  }
  if (!columns.empty()) options["schema"] = fmt::to_string(fmt::join(columns, ", "));
  for (const ast::Property& option : files.options) {
    if (std::ranges::any_of(options, [&](const auto& given) { return EqualsIgnoreCase(given.first, option.key); })) {
      throw Error({.code = ErrorCode::kInvalidProperty,
                   .message = fmt::format("the option {} is given twice", QuoteString(option.key)),
                   .position = option.position});
    }
    options[option.key] = option.value;
  }
  return options;
}

// A stored view outlives the session, so it cannot read what only the session has.
void RefuseTemporarySources(Context& context, const ast::Query& query, const plan::TablePtr& files = nullptr) {
  if (context.session().temporary_views.empty()) return;
  try {
    plan::BindViewQuery(query, context.Binding(), files);
  } catch (const Error& refusal) {
    if (!view::MayRunOnSpark(refusal)) throw;
    for (const ast::QualifiedName& name : sql::TablesNamedIn(query)) {
      if (context.FindTemporaryView(name) != nullptr) context.Resolve({.name = name});
    }
  }
  if (context.temporary_views_read().empty()) return;
  throw Error(
      {.code = ErrorCode::kInvalidQuery,
       .message = "a stored view cannot read the temporary view " + Quote(*context.temporary_views_read().begin()),
       .position = query.position,
       .hint = "Create that view without TEMPORARY, or move its query into a WITH clause."});
}

std::vector<std::string> ColumnsNamed(const Schema& schema, const std::vector<ast::Identifier>& names) {
  if (names.empty()) return {};
  for (const ast::Identifier& name : names) {
    At(name.position, [&] { return lake::RequireColumn(schema, name.name, "the view"); });
  }
  return At(names.back().position, [&] { return lake::RequireColumns(schema, NamesOf(names), "the view"); });
}

}  // namespace

lake::Definition DefinitionOf(const Context& context, const ast::CreateLakeView& statement) {
  lake::Definition definition = NewDefinition(context, statement.query);
  for (const ast::Constraint& constraint : statement.constraints) {
    definition.constraints.push_back(
        {.name = constraint.name.name, .rule = TextOf(context, constraint.rule), .action = constraint.on_mismatch});
  }
  if (const auto& files = statement.files) {
    definition.files = At(files->position, [&] {
      lake::FileClause clause = ingest::MakeFileClause(context.lake(), OptionsOf(*files));
      if (ingest::IsOutsideLake(clause.location))
        RequireAccessOutsideLake(context.session().access,
                                 clause.location.starts_with('/') ? "an absolute path" : "a URL");
      return clause;
    });
  }
  for (const ast::RefreshHint& hint : statement.hints) {
    definition.hints.push_back({.name = hint.name.name, .columns = NamesOf(hint.unique_columns)});
  }
  for (const ast::ColumnComment& comment : statement.column_comments)
    definition.column_comments[ToLower(comment.column.name)] = comment.text;
  definition.cluster_by = NamesOf(statement.clauses.cluster_by);
  for (const ast::Property& property : statement.clauses.properties) {
    if (property.key == lake::kPythonProperty) definition.python_functions = property.value;
  }
  return definition;
}

lake::Definition DefinitionOf(const Context& context, const ast::CreateView& statement) {
  lake::Definition definition = NewDefinition(context, statement.query);
  definition.columns = NamesOf(statement.columns);
  return definition;
}

refresh::NewView DeclareLakeView(const Context& context, const ast::CreateLakeView& statement) {
  refresh::NewView view{.name = context.NameOf(statement.name), .comment = statement.clauses.comment.value_or("")};
  view.bound.definition = DefinitionOf(context, statement);
  std::vector<ast::Property> properties = statement.clauses.properties;
  std::erase_if(properties, [](const ast::Property& property) { return property.key == lake::kPythonProperty; });
  view.properties = PropertiesOfNew(properties, lake::ObjectKind::kMaterializedView, context.session());
  const bool names_spark =
      view.properties.contains(lake::kEngineProperty) && lake::EngineOf(view.properties) == lake::EngineKind::kSpark;
  if (statement.files && (names_spark || !view.bound.definition.python_functions.empty()))
    ThrowUnsupported("a view of files on Spark", statement.files->position);
  return view;
}

void BindLakeView(Context& context, const ast::CreateLakeView& statement, refresh::NewView& view,
                  plan::TablePtr ingested) {
  view::ViewSyntax syntax{.query = statement.query,
                          .partition_columns = NamesOf(statement.clauses.partitioned_by),
                          .engine = lake::EngineOf(view.properties)};
  for (const ast::Constraint& constraint : statement.constraints) syntax.rules.push_back(constraint.rule);
  const lake::Definition definition = view.bound.definition;
  if (statement.files && !ingested) {
    ingested = At(statement.files->position, [&] { return refresh::IngestFirstFiles(context.catalog(), view); });
  }
  if (statement.query) RefuseTemporarySources(context, *statement.query, ingested);
  view.bound = At(statement.query ? statement.query->position : statement.name.position,
                  [&] { return view::BindNewView(context.catalog(), view.name, definition, syntax, ingested); });
  view.partition_columns = ColumnsNamed(view.bound.schema, statement.clauses.partitioned_by);
  ColumnsNamed(view.bound.schema, statement.clauses.cluster_by);
  for (const ast::RefreshHint& hint : statement.hints) ColumnsNamed(view.bound.schema, hint.unique_columns);
  for (const ast::ColumnComment& comment : statement.column_comments) ColumnsNamed(view.bound.schema, {comment.column});
}

lake::PlainView BindPlainView(Context& context, const ast::CreateView& statement) {
  RefuseTemporarySources(context, *statement.query);
  return {.definition = view::BindNewPlainView(context.catalog(), DefinitionOf(context, statement), *statement.query),
          .comment = statement.comment.value_or(""),
          .properties = PropertiesOf(statement.properties, lake::ObjectKind::kPlainView)};
}

Schema FieldsOf(const std::vector<ast::ColumnDefinition>& columns) {
  Schema fields;
  for (const ast::ColumnDefinition& column : columns) {
    fields.push_back({.name = column.name.name,
                      .type = column.type,
                      .nullable = column.nullable,
                      .metadata = column.comment ? lake::EncodeColumnComment(*column.comment) : ""});
  }
  return fields;
}

}  // namespace mlv::statements
