#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/append.h"
#include "base/text.h"
#include "delta/column_rule.h"
#include "lake/documents.h"
#include "lake/flows.h"
#include "sql/parser.h"
#include "statements/details.h"
#include "statements/execute.h"
#include "statements/variables.h"
#include "write/clustering.h"

namespace mlv::statements {
namespace {

// Puts the items in parentheses, one on each line. Gives an empty string for no items.
std::string Block(const std::vector<std::string>& items) {
  return items.empty() ? "" : fmt::format(" (\n  {}\n)", fmt::join(items, ",\n  "));
}

// Writes a clause of key-value pairs on a new line. Gives an empty string for no pairs.
std::string PairsSql(const std::string& keywords, const std::map<std::string, std::string>& values) {
  std::vector<std::string> pairs;
  pairs.reserve(values.size());
  for (const auto& [key, value] : values) pairs.push_back(fmt::format("{} = {}", QuoteString(key), QuoteString(value)));
  return pairs.empty() ? "" : "\n" + keywords + Block(pairs);
}

std::string ClausesSql(const lake::Object& object) {
  std::string sql;
  std::vector<std::string> partition_columns =
      object.definition ? object.definition->partition_columns : std::vector<std::string>();
  if (object.snapshot) Append(partition_columns, object.snapshot->metadata().partition_columns);
  if (!partition_columns.empty()) sql += "\nPARTITIONED BY " + NameList(partition_columns);
  const auto cluster_by = object.snapshot ? write::ClusterColumns(*object.snapshot) : std::vector<std::string>();
  if (!cluster_by.empty()) sql += "\nCLUSTER BY " + NameList(cluster_by);
  if (!object.comment.empty()) sql += "\nCOMMENT " + QuoteString(object.comment);
  delta::Properties properties = UserProperties(object);
  // These properties are left out, since a statement may not set them.
  properties.erase(lake::kProjectProperty);
  properties.erase(lake::kCommitProperty);
  properties.erase(lake::kAutomaticVectorsProperty);
  if (object.definition && !object.definition->python_functions.empty())
    properties[lake::kPythonProperty] = object.definition->python_functions;
  return sql + PairsSql("TBLPROPERTIES", properties);
}

std::string RuleSql(const delta::ColumnRule& rule) {
  if (!rule.default_sql.empty()) return " DEFAULT " + rule.default_sql;
  if (!rule.generated_sql.empty()) return fmt::format(" GENERATED ALWAYS AS ({})", rule.generated_sql);
  if (!rule.identity) return {};
  return fmt::format(" GENERATED {} AS IDENTITY (START WITH {} INCREMENT BY {})",
                     rule.identity->allows_explicit_insert ? "BY DEFAULT" : "ALWAYS", rule.identity->start,
                     rule.identity->step);
}

std::string TableSql(const lake::Object& table) {
  std::vector<std::string> columns;
  for (const Field& field : table.RequireSnapshot()->schema()) {
    const auto comment = lake::DecodeColumnComment(field.metadata);
    columns.push_back(fmt::format("{} {}{}{}{}", QuoteIfNeeded(field.name), field.type.ToDeclaredSql(),
                                  field.nullable ? "" : " NOT NULL", RuleSql(delta::RuleOf(field)),
                                  comment ? " COMMENT " + QuoteString(*comment) : ""));
  }
  return fmt::format("CREATE TABLE {}{}\nUSING delta{}", table.name.ToSql(), Block(columns), ClausesSql(table));
}

std::string ShortcutSql(const lake::Object& table) {
  return fmt::format("CREATE TABLE {}\nUSING delta\nLOCATION {}{}", table.name.ToSql(),
                     QuoteString(table.shortcut.value()),
                     table.comment.empty() ? "" : "\nCOMMENT " + QuoteString(table.comment));
}

std::vector<std::string> ColumnsSql(const lake::Definition& view) {
  std::vector<std::string> columns;
  for (const lake::DeclaredColumn& column : view.declared_columns) {
    std::string& sql = columns.emplace_back(QuoteIfNeeded(column.name));
    if (!column.type.empty()) sql += " " + column.type;
    if (!column.nullable) sql += " NOT NULL";
    if (!column.generated.empty()) sql += fmt::format(" GENERATED ALWAYS AS ({})", column.generated);
    if (!column.default_value.empty()) sql += " DEFAULT " + column.default_value;
    if (const auto comment = view.column_comments.find(ToLower(column.name)); comment != view.column_comments.end())
      sql += " COMMENT " + QuoteString(comment->second);
  }
  if (!columns.empty()) return columns;
  for (const auto& [column, comment] : view.column_comments)
    columns.push_back(fmt::format("{} COMMENT {}", QuoteIfNeeded(column), QuoteString(comment)));
  return columns;
}

/// The flow in the table's own statement, and then a statement for each other one.
std::string FlowsSql(const lake::Object& table) {
  const lake::Definition& definition = table.RequireDefinition();
  std::string sql;
  lake::Flow last{.default_schema = definition.default_schema, .settings = definition.settings};
  for (const lake::Flow& flow : lake::FlowsOf(definition)) {
    const std::string verb = fmt::format("{}{}", flow.is_auto_cdc ? "AUTO CDC" : "INSERT", flow.is_once ? " ONCE" : "");
    if (flow.name.empty()) {
      const bool is_bare_query = verb == "INSERT" && lake::ParseFlow(flow).query->position.offset == 0;
      sql += is_bare_query ? "\nAS " + flow.body : fmt::format("\nFLOW {} {}", verb, flow.body);
      continue;
    }
    sql += ";\n\n";
    if (flow.default_schema != last.default_schema) sql += fmt::format("USE {};\n", QuoteIfNeeded(flow.default_schema));
    if (flow.settings != last.settings)
      sql += fmt::format("SET spark.sql.ansi.enabled = {};\nSET TIME ZONE {};\n", flow.settings.ansi,
                         QuoteString(flow.settings.time_zone));
    sql +=
        fmt::format("CREATE FLOW {} AS {} INTO {} {}", QuoteIfNeeded(flow.name), verb, table.name.ToSql(), flow.body);
    last = flow;
  }
  return sql;
}

std::string BodySql(const lake::Object& view) {
  const lake::Definition& definition = view.RequireDefinition();
  if (definition.is_streaming) return FlowsSql(view);
  return (definition.freeze ? fmt::format("\nFROZEN WHERE ({})", definition.freeze->condition) : "") +
         (definition.query.empty() ? "" : "\nAS " + definition.query);
}

std::string ViewSql(const lake::Object& view) {
  const lake::Definition& definition = view.RequireDefinition();
  const char* stored_kind = definition.is_streaming ? "STREAMING TABLE" : "MATERIALIZED LAKE VIEW";
  std::vector<std::string> constraints = ColumnsSql(definition);
  for (const lake::Constraint& constraint : definition.constraints) {
    constraints.push_back(fmt::format("CONSTRAINT {} {} ON MISMATCH {}", QuoteIfNeeded(constraint.name),
                                      constraint.rule, ActionName(constraint.action)));
  }
  std::vector<std::string> hints;
  hints.reserve(definition.hints.size());
  for (const lake::UniqueHint& hint : definition.hints) {
    hints.push_back(fmt::format("REFRESH_HINT {} UNIQUE {}", QuoteIfNeeded(hint.name), NameList(hint.columns)));
  }
  return fmt::format("CREATE {} {}{}{}{}{}{}{}", view.kind == lake::ObjectKind::kPlainView ? "VIEW" : stored_kind,
                     view.name.ToSql(), definition.columns.empty() ? "" : " " + NameList(definition.columns),
                     Block(constraints), Block(hints),
                     definition.files ? PairsSql("USING OneLake_Files OPTIONS", definition.files->options) : "",
                     ClausesSql(view), BodySql(view));
}

std::string FunctionSql(const lake::Object& view) {
  const std::string& text = view.RequireDefinition().query;
  const Position name = sql::ParseQuery(text)->function.value().name.position;
  return "CREATE FUNCTION " + view.name.ToFunctionSql() + text.substr(name.offset + name.length);
}

// The statement alone would mean something else in a session with other settings.
void NoteViewSettings(const Context& context, const lake::Definition& definition) {
  const SessionState& session = context.session();
  if (definition.settings == session.settings && definition.default_schema == session.schema) return;
  context.output().Note(fmt::format("it was created after: USE {}; SET spark.sql.ansi.enabled = {}; SET TIME ZONE {}",
                                    QuoteIfNeeded(definition.default_schema), definition.settings.ansi,
                                    QuoteString(definition.settings.time_zone)));
}

}  // namespace

std::string CreateSql(const lake::Object& object) {
  if (object.shortcut) return ShortcutSql(object);
  if (object.definition && sql::IsFunctionText(object.definition->query)) return FunctionSql(object);
  return object.kind == lake::ObjectKind::kTable ? TableSql(object) : ViewSql(object);
}

void Execute(Context& context, const ast::ShowCreate& statement) {
  if (statement.kind == ast::ObjectKind::kLakeView) {
    const lake::ObjectName name = context.NameInAnyLake(statement.name);
    At(statement.name.position, [&] { context.catalog().Of(name.lake).GetReadableView(name.WithoutLake()); });
  }
  const lake::ObjectPtr object = context.GetReadable(statement.name);
  context.Show(TextColumns({"createtab_stmt"}), {{Value(EscapeVariables(CreateSql(*object)))}});
  if (object->definition) NoteViewSettings(context, *object->definition);
}

}  // namespace mlv::statements
