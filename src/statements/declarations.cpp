#include "statements/declarations.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"
#include "delta/column_rule.h"
#include "ingest/folder/settings.h"
#include "lake/columns.h"
#include "lake/files/location.h"
#include "lake/flows.h"
#include "lake/lake.h"
#include "plan/binder/user_functions.h"
#include "plan/view_query.h"
#include "sql/table_names.h"
#include "statements/details.h"
#include "view/history/flow_binder.h"
#include "view/spark_only.h"

namespace mlv::statements {
namespace {

void RequireAccessToFiles(const Context& context, const ast::QueryPtr& query) {
  if (!query) return;
  for (const ast::FileRead& files : sql::FilesNamedIn(*query))
    At(query->position, [&] { context.RequireAccessTo(files); });
}

lake::Definition NewDefinition(const Context& context, const ast::QueryPtr& query) {
  RequireAccessToFiles(context, query);
  return {.query = query ? context.TextAt(query->position) : "",
          .default_schema = context.session().schema,
          .lake_name = context.lake().alias(),
          .settings = context.session().settings};
}

// Databricks's EXPECT is stored as CHECK.
std::string TextOf(const Context& context, const ast::Rule& rule) {
  if (const auto* check = std::get_if<ast::CheckRule>(&rule.node))
    return "CHECK (" + context.TextAt(check->condition->position) + ")";
  if (const auto* key = std::get_if<ast::UniqueRule>(&rule.node); key != nullptr && key->is_primary)
    return "PRIMARY KEY " + NameList(NamesOf(key->columns));
  if (const auto* key = std::get_if<ast::ForeignKeyRule>(&rule.node); key != nullptr && rule.is_on_column)
    return fmt::format("FOREIGN KEY {} REFERENCES {} {}", NameList(NamesOf(key->columns)),
                       context.TextAt(key->parent.position), NameList(NamesOf(key->parent_columns)));
  return context.TextAt(rule.position);
}

std::string TextOf(const Context& context, const ast::ExpressionPtr& expression) {
  return expression ? context.TextAt(expression->position) : "";
}

/// A plain view stores no rows, so its expectations become a filter.
std::string WithExpectations(const Context& context, const ast::CreateView& statement, const std::string& query) {
  std::vector<std::string> conditions;
  for (const ast::Constraint& rule : statement.expectations) {
    const std::string condition = TextOf(context, std::get<ast::CheckRule>(rule.rule.node).condition);
    const std::string failure = QuoteString(
        fmt::format("a row violates the expectation {} of the view {}", rule.name.name, statement.name.parts.back()));
    if (rule.on_mismatch == MismatchAction::kDrop) conditions.push_back(fmt::format("({})", condition));
    if (rule.on_mismatch == MismatchAction::kFail)
      conditions.push_back(fmt::format("if({}, true, raise_error({}))", condition, failure));
    if (rule.on_mismatch == MismatchAction::kWarn)
      context.output().Warn(
          fmt::format("the expectation {} is not counted, since {} stores no rows; put it on a table that reads it",
                      Quote(rule.name.name), statement.name.parts.back()));
  }
  if (conditions.empty()) return query;
  std::vector<std::string> columns = NamesOf(statement.columns);
  return fmt::format("SELECT * FROM (\n{}\n) AS expected{}\nWHERE {}", query,
                     columns.empty() ? "" : "(" + QuoteAll(columns) + ")", fmt::join(conditions, " AND "));
}

std::vector<lake::DeclaredColumn> DeclaredColumnsOf(const Context& context, const ast::CreateLakeView& statement) {
  std::vector<lake::DeclaredColumn> columns;
  columns.reserve(statement.columns.size());
  for (const ast::DeclaredColumn& column : statement.columns) {
    columns.push_back({.name = column.name.name,
                       .type = column.type.Is(TypeId::kNull) ? "" : column.type.ToDeclaredSql(),
                       .nullable = column.nullable,
                       .generated = TextOf(context, column.generated),
                       .default_value = TextOf(context, column.default_value)});
  }
  return columns;
}

// Declared columns are another spelling of the option 'schema'.
std::map<std::string, std::string> OptionsOf(const ast::FileClause& files) {
  std::map<std::string, std::string> options;
  std::vector<std::string> columns;
  for (const ast::ColumnDefinition& column : files.columns) {
    if (!column.nullable) ThrowUnsupported("NOT NULL here, in place of CHECK (... IS NOT NULL),", column.name.position);
    if (!column.default_sql.empty() || !column.generated_sql.empty() || column.identity)
      ThrowUnsupported("DEFAULT or GENERATED in a view of files", column.name.position);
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

/// Returns the text that is stored for a function. It has only the last part of the function's name, so that qualifying
/// the name differently does not count as a change.
std::string TextOfFunction(const Context& context, const ast::Query& definition) {
  const ast::QualifiedName& written = definition.function.value().name;
  const std::string name = ToLower(written.parts.back());
  if (plan::IsBuiltIn(name)) {
    throw Error({.code = ErrorCode::kInvalidName,
                 .message = Quote(name) + " is a built-in function",
                 .position = written.position,
                 .hint = "Choose another name."});
  }
  const size_t start = written.position.offset + written.position.length;
  return fmt::format("FUNCTION {}{}", QuoteIfNeeded(name),
                     context.TextAt({start, definition.position.offset + definition.position.length - start}));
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

plan::InlineView InlineViewOf(std::vector<std::string> name, const lake::Definition& view) {
  return {.name = std::move(name),
          .query = view.query,
          .columns = view.columns,
          .default_schema = view.default_schema,
          .settings = view.settings};
}

}  // namespace

lake::Flow FlowOf(const Context& context, const std::string& name, const ast::Flow& flow) {
  RequireAccessToFiles(context, flow.query);
  RequireAccessToFiles(context, flow.next_version);
  return {.name = ToLower(name),
          .is_auto_cdc = flow.is_auto_cdc(),
          .is_once = flow.is_once,
          .body = context.TextAt(flow.body),
          .default_schema = context.session().schema,
          .settings = context.session().settings};
}

lake::ObjectName TargetOf(Context& context, const ast::QualifiedName& target) {
  const lake::ObjectName name = context.NameInAnyLake(target);
  return name.is_attached() ? context.NameOf(target) : name;
}

std::string NameOfScheduleOf(const lake::ObjectName& view) { return view.schema + "_" + view.name; }

schedule::Schedule ScheduleOf(const Context& context, const lake::ObjectName& view, const ast::ScheduleClause& clause) {
  return {.name = NameOfScheduleOf(view),
          .selectors = {view.ToSql()},
          .trigger = clause.trigger,
          .time_zone = clause.time_zone.value_or(context.session().settings.time_zone),
          .labels = {{kScheduledViewLabel, view.ToString()}}};
}

Position PositionOfFiles(const ast::CreateLakeView& statement) {
  return statement.files ? statement.files->position : statement.name.position;
}

lake::Definition DefinitionOf(const Context& context, const ast::CreateLakeView& statement,
                              const std::vector<lake::Flow>& flows) {
  lake::Definition definition = NewDefinition(context, statement.query);
  definition.declared_columns = DeclaredColumnsOf(context, statement);
  if (statement.frozen) definition.freeze = {.condition = TextOf(context, statement.frozen)};
  definition.is_streaming = statement.is_streaming;
  if (statement.flow) lake::AddFlow(definition, FlowOf(context, "", *statement.flow));
  for (const lake::Flow& flow : flows) lake::AddFlow(definition, flow);
  for (const ast::Constraint& constraint : statement.constraints) {
    definition.constraints.push_back(
        {.name = constraint.name.name, .rule = TextOf(context, constraint.rule), .action = constraint.on_mismatch});
  }
  if (const auto& files = statement.files) {
    definition.files = At(files->position, [&] {
      lake::FileClause clause = ingest::MakeFileClause(context.lake(), OptionsOf(*files));
      context.RequireAccessToLocation(clause.location);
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
  definition.query = statement.query->function ? TextOfFunction(context, *statement.query)
                                               : WithExpectations(context, statement, definition.query);
  definition.columns = NamesOf(statement.columns);
  return definition;
}

refresh::NewView DeclareLakeView(const Context& context, const ast::CreateLakeView& statement,
                                 const std::vector<lake::Flow>& flows) {
  refresh::NewView view{.name = context.NameOf(statement.name), .comment = statement.clauses.comment.value_or("")};
  view.bound.definition = DefinitionOf(context, statement, flows);
  std::vector<ast::Property> properties = statement.clauses.properties;
  std::erase_if(properties, [](const ast::Property& property) { return property.key == lake::kPythonProperty; });
  view.properties = PropertiesOfNew(properties, lake::ObjectKind::kMaterializedView, context.session());
  if (statement.is_private) view.properties[lake::kPrivateProperty] = "true";
  const bool names_spark =
      view.properties.contains(lake::kEngineProperty) && lake::EngineOf(view.properties) == lake::EngineKind::kSpark;
  const bool needs_spark = names_spark || !view.bound.definition.python_functions.empty();
  if (statement.files && needs_spark) ThrowUnsupported("a view of files on Spark", statement.files->position);
  if (view.bound.definition.takes_flows() && needs_spark)
    ThrowUnsupported("a streaming table on Spark", statement.name.position);
  return view;
}

void BindLakeView(Context& context, const ast::CreateLakeView& statement, refresh::NewView& view) {
  const lake::Definition definition = view.bound.definition;
  view::ViewSyntax syntax{.query = statement.query,
                          .partition_columns = NamesOf(statement.clauses.partitioned_by),
                          .engine = lake::EngineOf(view.properties)};
  for (const ast::Constraint& constraint : statement.constraints) syntax.rules.push_back(constraint.rule);
  if (statement.flow) syntax.flow_offsets[""] = statement.flow->body.offset;
  if (statement.query && !statement.uses_pipeline_syntax)
    RefuseTemporarySources(context, *statement.query,
                           statement.files ? view.fetched.stored_inputs.RequireIngested("") : nullptr);
  view.bound = At(statement.query ? statement.query->position : statement.name.position, [&] {
    return view::BindNewView(context.catalog(), view.name, definition, syntax, view.fetched.stored_inputs);
  });
  // Until its first flow, a streaming table may have none of the columns that the clauses name.
  if (view.bound.awaits_flow()) {
    view.bound.definition.partition_columns = syntax.partition_columns;
    return;
  }
  view.partition_columns = ColumnsNamed(view.bound.schema, statement.clauses.partitioned_by);
  ColumnsNamed(view.bound.schema, statement.clauses.cluster_by);
  for (const ast::RefreshHint& hint : statement.hints) ColumnsNamed(view.bound.schema, hint.unique_columns);
  for (const ast::ColumnComment& comment : statement.column_comments) ColumnsNamed(view.bound.schema, {comment.column});
}

lake::PlainView BindPlainView(Context& context, const ast::CreateView& statement) {
  RefuseTemporarySources(context, *statement.query);
  lake::PlainView view{
      .definition = view::BindNewPlainView(context.catalog(), DefinitionOf(context, statement), *statement.query),
      .comment = statement.comment.value_or(""),
      .properties = PropertiesOf(statement.properties, lake::ObjectKind::kPlainView)};
  if (!statement.expectations.empty())
    lake::ColumnsOf(InlineViewOf(statement.name.parts, view.definition), context.catalog());
  if (statement.temporary) view.properties[lake::kPrivateProperty] = "true";
  return view;
}

void RefuseNestedNotNull(const DataType& type) {
  for (const Field& field : type.fields()) {
    if (type.Is(TypeId::kStruct) && !field.nullable) {
      throw Error({.code = ErrorCode::kUnsupported,
                   .message = fmt::format("NOT NULL on the struct field {} is not supported", Quote(field.name)),
                   .hint = "Use a constraint, such as CHECK (s IS NULL OR s.a IS NOT NULL)."});
    }
    RefuseNestedNotNull(field.type);
  }
}

Schema FieldsOf(const std::vector<ast::ColumnDefinition>& columns) {
  Schema fields;
  for (const ast::ColumnDefinition& column : columns) {
    fields.push_back({.name = column.name.name,
                      .type = column.type,
                      .nullable = column.nullable,
                      .metadata = column.comment ? lake::EncodeColumnComment(*column.comment) : ""});
    delta::ColumnRule rule{.default_sql = column.default_sql, .generated_sql = column.generated_sql};
    if (const auto& identity = column.identity)
      rule.identity = {identity->start, identity->step, identity->allows_explicit_insert};
    delta::SetRule(fields.back(), rule);
  }
  return fields;
}

}  // namespace mlv::statements
