// CREATE, DROP and ALTER.

#include <algorithm>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "sql/grammar.h"
#include "sql/parser.h"

namespace mlv::sql {
namespace {

constexpr std::string_view kObjectKinds = "MATERIALIZED LAKE VIEW, TABLE, VIEW or SCHEMA";

bool AcceptSchemaKeyword(TokenStream& tokens) { return tokens.AcceptAny({"SCHEMA", "DATABASE", "NAMESPACE"}); }

ast::ObjectKind ReadObjectKind(TokenStream& tokens, std::string_view verb) {
  if (const std::optional<ast::ObjectKind> kind = TryReadObjectKind(tokens)) return *kind;
  if (tokens.Peek().IsAny({"FUNCTION", "PROCEDURE", "INDEX", "VARIABLE", "EXTERNAL", "GLOBAL", "SINK", "CATALOG"})) {
    ThrowUnsupported(std::string(verb) + " " + ToUpper(tokens.Peek().text), tokens.Peek().position());
  }
  tokens.Fail(kObjectKinds);
}

void RejectReplaceIfNotExists(const TokenStream& tokens, bool or_replace) {
  if (or_replace && tokens.At({"IF", "NOT"})) {
    ThrowSyntax("OR REPLACE and IF NOT EXISTS cannot be used together", tokens.Peek().position());
  }
}

void RejectContentOfShortcut(const ast::CreateTable& table) {
  const ast::TableClauses& clauses = table.clauses;
  if (table.columns.empty() && !table.query && clauses.partitioned_by.empty() && clauses.cluster_by.empty() &&
      clauses.properties.empty())
    return;
  throw Error({.code = ErrorCode::kUnsupported,
               .message = "LOCATION with columns, a query, partitions or properties is not supported",
               .position = table.name.position,
               .hint = "LOCATION makes a shortcut to a Delta table that exists, and that has its own."});
}

/// Reads the list in parentheses. Adds its columns to `table`, and returns its CHECK constraints as the table
/// properties in which Delta stores them.
std::vector<ast::Property> ReadTableElements(TokenStream& tokens, ast::CreateTable& table) {
  std::vector<ast::Property> checks;
  tokens.Expect("(");
  for (bool more = true; more; more = tokens.Accept(",")) {
    if (!tokens.At("CONSTRAINT") || !tokens.Peek(2).IsAny({"CHECK", "PRIMARY", "FOREIGN", "UNIQUE"})) {
      table.columns.push_back(ReadColumnDefinition(tokens));
      continue;
    }
    tokens.Take();
    const ast::TableCheck check = ReadTableCheck(tokens);
    const std::string key = "delta.constraints." + ToLower(check.name.name);
    if (std::ranges::count(checks, key, &ast::Property::key) > 0)
      ThrowSyntax("there is already a constraint named " + Quote(check.name.name), check.name.position);
    checks.push_back({.key = key, .value = check.condition, .position = check.name.position});
  }
  tokens.Expect(")");
  return checks;
}

ast::CreateTable ReadCreateTable(TokenStream& tokens, bool or_replace) {
  RejectReplaceIfNotExists(tokens, or_replace);
  ast::CreateTable table{.or_replace = or_replace, .if_not_exists = ReadIfNotExists(tokens)};
  table.name = tokens.TakeQualifiedName("a name for the table");
  tokens.Refuse({"LIKE"}, "CREATE TABLE LIKE");
  if (tokens.Peek().IsAny({"SHALLOW", "DEEP", "CLONE"})) ThrowUnsupported("CLONE", tokens.Peek().position());
  const std::vector<ast::Property> checks =
      tokens.At("(") && !StartsQuery(tokens, 1) ? ReadTableElements(tokens, table) : std::vector<ast::Property>();
  table.clauses = ReadTableClauses(tokens, &table.columns);
  Append(table.clauses.properties, checks);
  if (tokens.Accept("AS") || StartsQuery(tokens)) {
    table.query = ReadQuery(tokens);
    if (!table.columns.empty()) {
      ThrowSyntax("a table made from a query cannot also list its columns", table.columns[0].name.position,
                  "Name and cast the columns in the query, or create the table and then INSERT.");
    }
  } else if (table.columns.empty() && !table.clauses.location) {
    tokens.Fail("columns in parentheses, or AS and a query");
  }
  if (table.clauses.location) RejectContentOfShortcut(table);
  return table;
}

void ReadPlainViewElements(TokenStream& tokens, ast::CreateView& view) {
  for (bool more = true; more; more = tokens.Accept(",")) {
    if (tokens.At("CONSTRAINT") && tokens.Peek(2).Is("EXPECT")) {
      ReadConstraint(tokens, view.expectations);
      continue;
    }
    view.columns.push_back(ReadColumnName(tokens));
    tokens.Refuse({"COMMENT"}, "a COMMENT on a view's column");
  }
  tokens.Expect(")");
}

ast::CreateView ReadCreateView(TokenStream& tokens, bool or_replace, bool temporary) {
  RejectReplaceIfNotExists(tokens, or_replace);
  ast::CreateView view{.or_replace = or_replace, .if_not_exists = ReadIfNotExists(tokens), .temporary = temporary};
  view.name = tokens.TakeQualifiedName("a name for the view");
  if (tokens.Accept("(")) ReadPlainViewElements(tokens, view);
  const size_t start = tokens.offset();
  ast::TableClauses clauses = ReadTableClauses(tokens);
  if (!clauses.partitioned_by.empty() || !clauses.cluster_by.empty()) {
    ThrowSyntax("a plain view stores no rows, so it cannot be partitioned or clustered", tokens.Since(start));
  }
  view.comment = std::move(clauses.comment);
  view.properties = std::move(clauses.properties);
  tokens.Refuse({"WITH", "SCHEMA"}, "WITH SCHEMA");
  tokens.Expect("AS");
  view.query = ReadQuery(tokens);
  return view;
}

ast::CreateSchema ReadCreateSchema(TokenStream& tokens) {
  ast::CreateSchema schema{.if_not_exists = ReadIfNotExists(tokens)};
  schema.name = tokens.TakeQualifiedName("a name for the schema");
  while (true) {
    tokens.Refuse({"LOCATION"}, "LOCATION");
    if (!schema.comment && tokens.Accept("COMMENT")) {
      schema.comment = tokens.TakeString("a comment in quotes");
    } else if (schema.properties.empty() && tokens.Accept("WITH")) {
      if (!tokens.AcceptAny({"DBPROPERTIES", "PROPERTIES"})) tokens.Fail("DBPROPERTIES");
      schema.properties = ReadProperties(tokens);
    } else {
      return schema;
    }
  }
}

ast::DropBehavior ReadDropBehavior(TokenStream& tokens) {
  if (tokens.Accept("RESTRICT")) return ast::DropBehavior::kRestrict;
  return tokens.Accept("CASCADE") ? ast::DropBehavior::kCascade : ast::DropBehavior::kDefault;
}

ast::ForgetFiles ReadForgetFiles(TokenStream& tokens, ast::QualifiedName view) {
  ast::ForgetFiles forget{.name = std::move(view)};
  if (tokens.Accept({"ALL", "FILES"})) {
    forget.scope = ast::ForgetFiles::Scope::kAll;
  } else if (tokens.Accept({"MISSING", "FILES"})) {
    forget.scope = ast::ForgetFiles::Scope::kMissing;
  } else if (tokens.Accept("FILES")) {
    forget.patterns = tokens.List([](TokenStream& paths) { return paths.TakeString("a path or pattern in quotes"); });
  } else {
    tokens.Fail("FILES, MISSING FILES, ALL FILES or HISTORY");
  }
  return forget;
}

}  // namespace

bool ReadIfNotExists(TokenStream& tokens) {
  if (!tokens.Accept({"IF", "NOT"})) return false;
  tokens.Expect("EXISTS");
  return true;
}

StatementNode ReadCreate(TokenStream& tokens) {
  const bool or_replace = tokens.Accept("OR");
  // Databricks's OR REFRESH replaces a view's definition too. Before TABLE it means something else.
  if (or_replace && (tokens.Peek(1).Is("TABLE") || !tokens.Accept("REFRESH"))) tokens.Expect("REPLACE");
  if (!or_replace && AcceptSchemaKeyword(tokens)) return ReadCreateSchema(tokens);
  if (std::optional<StatementNode> node = TryReadCreateAutomation(tokens, or_replace)) return std::move(*node);
  if (tokens.Accept("FLOW")) return ReadCreateFlow(tokens);
  const Token& modifier = tokens.Peek();
  const bool is_private = tokens.AcceptAny({"TEMPORARY", "TEMP", "PRIVATE"});
  if (tokens.At("FUNCTION")) return ReadCreateFunction(tokens, or_replace, is_private);
  // INCREMENTAL is the oldest word for STREAMING.
  const bool is_streaming = tokens.At("STREAMING") || tokens.Accept("INCREMENTAL");
  // A Databricks pipeline declares its views again on each run, so a LIVE VIEW is temporary and replaces an older one.
  if (tokens.Accept({"LIVE", "VIEW"}) || tokens.Accept({"STREAMING", "LIVE", "VIEW"}) ||
      tokens.Accept({"STREAMING", "VIEW"}))
    return ReadCreateView(tokens, true, true);
  const bool uses_pipeline_syntax = !tokens.At({"MATERIALIZED", "LAKE"});
  const bool is_live = tokens.At("LIVE") || tokens.Peek(1).Is("LIVE");
  const ast::ObjectKind kind = ReadObjectKind(tokens, "CREATE");
  if (kind == ast::ObjectKind::kView) return ReadCreateView(tokens, or_replace, is_private);
  if (kind == ast::ObjectKind::kTable) {
    if (is_private) ThrowUnsupported(ToUpper(modifier.text) + " before TABLE", modifier.position());
    return ReadCreateTable(tokens, or_replace);
  }
  return ReadCreateLakeView(tokens, {.or_replace = or_replace || is_live,
                                     .is_streaming = is_streaming,
                                     .is_private = is_private,
                                     .uses_pipeline_syntax = uses_pipeline_syntax});
}

StatementNode ReadDrop(TokenStream& tokens) {
  if (AcceptSchemaKeyword(tokens)) {
    const bool if_exists = tokens.Accept({"IF", "EXISTS"});
    return ast::DropSchema{tokens.TakeQualifiedName("a schema name"), if_exists, ReadDropBehavior(tokens),
                           tokens.Accept("PURGE")};
  }
  if (const std::optional<ast::AutomationKind> kind = TryReadAutomationKind(tokens)) {
    return ast::DropAutomation{*kind, tokens.Accept({"IF", "EXISTS"}), tokens.TakeQualifiedName("a name")};
  }
  if (tokens.Accept("FLOW")) {
    ast::DropFlow drop{.if_exists = tokens.Accept({"IF", "EXISTS"}), .name = tokens.TakeName("the name of a flow")};
    tokens.Expect("ON");
    drop.target = tokens.TakeQualifiedName("the name of a streaming table");
    return drop;
  }
  if (tokens.Accept({"TEMPORARY", "VARIABLE"}) || tokens.Accept({"TEMPORARY", "VAR"}))
    return ast::DropVariable{tokens.Accept({"IF", "EXISTS"}), tokens.TakeQualifiedName("the name of a variable")};
  const bool is_function = tokens.Accept("FUNCTION") || tokens.Accept({"TEMPORARY", "FUNCTION"});
  const ast::ObjectKind kind = is_function ? ast::ObjectKind::kView : ReadObjectKind(tokens, "DROP");
  const bool if_exists = tokens.Accept({"IF", "EXISTS"});
  ast::Drop drop{kind, tokens.TakeQualifiedName("a name"), if_exists, ReadDropBehavior(tokens)};
  if (is_function) drop.name = NameOfFunction(std::move(drop.name));
  drop.purge = tokens.Accept("PURGE");
  return drop;
}

StatementNode ReadAlter(TokenStream& tokens) {
  if (tokens.Peek().IsAny({"SCHEMA", "DATABASE"})) ThrowUnsupported("ALTER SCHEMA", tokens.Peek().position());
  if (tokens.Accept("SCHEDULE")) return ReadAlterSchedule(tokens);
  const ast::ObjectKind kind = ReadObjectKind(tokens, "ALTER");
  ast::QualifiedName name = tokens.TakeQualifiedName("a name");
  if (tokens.Accept({"RENAME", "TO"}))
    return ast::Rename{kind, std::move(name), tokens.TakeQualifiedName("a new name")};
  if (tokens.Accept({"SET", "TBLPROPERTIES"})) return ast::SetProperties{kind, std::move(name), ReadProperties(tokens)};
  if (tokens.Accept({"UNSET", "TBLPROPERTIES"})) {
    return ast::UnsetProperties{kind, std::move(name), tokens.Accept({"IF", "EXISTS"}),
                                tokens.ListInParentheses(ReadPropertyKey)};
  }
  if (kind == ast::ObjectKind::kLakeView) {
    if (std::optional<StatementNode> node = TryReadAlterHistory(tokens, name)) return *std::move(node);
    if (tokens.Peek().IsAny({"ADD", "DROP"}) && tokens.Peek(1).Is("CONSTRAINT"))
      return ReadConstraintChanges(tokens, name);
    if (tokens.Accept("FORGET")) return ReadForgetFiles(tokens, std::move(name));
  }
  if (kind == ast::ObjectKind::kTable) {
    if (std::optional<StatementNode> node = TryReadTableChange(tokens, name)) return *std::move(node);
  }
  if (tokens.Peek().IsAny({"ADD", "DROP", "ALTER", "CHANGE", "RENAME", "REPLACE", "SET", "CLUSTER", "AS"}) &&
      tokens.Peek(1).IsAny({"COLUMN", "COLUMNS", "CONSTRAINT", "PARTITION", "FEATURE", "LOCATION", "BY", "SELECT"})) {
    ThrowUnsupported(ToUpper("ALTER ... " + std::string(tokens.Peek().text) + " " + std::string(tokens.Peek(1).text)),
                     tokens.Peek().position());
  }
  tokens.Fail(kind == ast::ObjectKind::kTable ? "ADD, DROP, ALTER, RENAME, CLUSTER BY, SET or UNSET" : "RENAME TO");
}

}  // namespace mlv::sql
