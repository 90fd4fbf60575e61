// SHOW and DESCRIBE.

#include "sql/grammar.h"
#include "sql/parser.h"

namespace mlv::sql {
namespace {

std::optional<ast::QualifiedName> TryReadInSchema(TokenStream& tokens) {
  if (!tokens.AcceptAny({"IN", "FROM"})) return std::nullopt;
  return tokens.TakeQualifiedName("a schema name");
}

std::optional<std::string> TryReadPattern(TokenStream& tokens) {
  if (!tokens.Accept("LIKE") && tokens.Peek().kind != TokenKind::kString) return std::nullopt;
  return tokens.TakeString("a pattern in quotes");
}

ast::ShowColumns ReadShowColumns(TokenStream& tokens) {
  if (!tokens.AcceptAny({"IN", "FROM"})) tokens.Fail("IN or FROM");
  ast::QualifiedName table = tokens.TakeQualifiedName("a table name");
  if (const std::optional<ast::QualifiedName> schema = TryReadInSchema(tokens)) {
    if (table.parts.size() > 1) ThrowSyntax("the schema is given twice", schema->position);
    table.parts.insert(table.parts.begin(), schema->parts.begin(), schema->parts.end());
  }
  return {std::move(table)};
}

ast::ShowProperties ReadShowProperties(TokenStream& tokens) {
  ast::ShowProperties show{.table = tokens.TakeQualifiedName("a table name")};
  if (tokens.At("(")) show.key = tokens.InParentheses(ReadPropertyKey);
  return show;
}

ast::ShowCreate ReadShowCreate(TokenStream& tokens) {
  if (tokens.Accept("FUNCTION")) return {ast::ObjectKind::kView, NameOfFunction(tokens.TakeQualifiedName("a name"))};
  const std::optional<ast::ObjectKind> kind = TryReadObjectKind(tokens);
  if (!kind) tokens.Fail("MATERIALIZED LAKE VIEW or TABLE");
  return {*kind, tokens.TakeQualifiedName("a name")};
}

// Accepts one of the keywords only if a name follows, since `DESCRIBE history` describes a table called history.
bool AcceptBeforeName(TokenStream& tokens, std::initializer_list<std::string_view> keywords) {
  return tokens.Peek(1).IsName() && tokens.AcceptAny(keywords);
}

ast::DescribeFunction ReadDescribeFunction(TokenStream& tokens) {
  const bool extended = tokens.Accept("EXTENDED");
  if (tokens.AtEnd()) tokens.Fail("a function name");
  if (tokens.Peek().IsName()) return {tokens.TakeQualifiedName("a function name"), extended};
  const Token& name = tokens.Take();
  return {{{Unquote(name)}, name.position()}, extended};
}

ast::ShowFunctions ReadShowFunctions(TokenStream& tokens) {
  ast::ShowFunctions show{.has_built_in = !tokens.At("USER"), .has_user_defined = !tokens.At("SYSTEM")};
  tokens.AcceptAny({"USER", "SYSTEM", "ALL"});
  tokens.Expect("FUNCTIONS");
  show.pattern = !tokens.At("LIKE") && tokens.Peek().IsName() ? Unquote(tokens.Take()) : TryReadPattern(tokens);
  return show;
}

}  // namespace

StatementNode ReadShow(TokenStream& tokens) {
  if (tokens.Accept("MATERIALIZED")) {
    tokens.Accept("LAKE");
    tokens.Expect("VIEWS");
    return ast::ShowLakeViews{TryReadInSchema(tokens), TryReadPattern(tokens)};
  }
  if (tokens.AcceptAny({"SCHEMAS", "DATABASES", "NAMESPACES"}))
    return ast::ShowSchemas{TryReadInSchema(tokens), TryReadPattern(tokens)};
  if (const std::optional<ast::AutomationKind> kind = TryReadAutomationKind(tokens)) return ast::ShowAutomation{*kind};
  if (tokens.Accept({"FILES", "IN"})) return ast::ShowFiles{tokens.TakeQualifiedName("a view name")};
  if (tokens.Accept("LAKES")) return ast::ShowLakes{};
  if (tokens.Accept({"TABLES", "DROPPED"})) {
    ast::ShowDropped dropped{.schema = TryReadInSchema(tokens)};
    if (tokens.Accept("LIMIT")) dropped.limit = tokens.TakeInteger("a number of tables");
    return dropped;
  }
  if (tokens.Accept("TABLES")) return ast::ShowTables{TryReadInSchema(tokens), TryReadPattern(tokens)};
  if (tokens.Accept({"TABLE", "EXTENDED"}))
    return ast::ShowTables{TryReadInSchema(tokens), TryReadPattern(tokens), true};
  if (tokens.Accept("VIEWS")) return ast::ShowViews{TryReadInSchema(tokens), TryReadPattern(tokens)};
  if (tokens.Accept("COLUMNS")) return ReadShowColumns(tokens);
  if (tokens.Accept("TBLPROPERTIES")) return ReadShowProperties(tokens);
  if (tokens.Accept("CREATE")) return ReadShowCreate(tokens);
  if (tokens.At("FUNCTIONS") || tokens.Peek(1).Is("FUNCTIONS")) return ReadShowFunctions(tokens);
  if (tokens.Accept("CATALOGS")) return ParseQuery("SELECT current_catalog() AS catalog");
  if (tokens.Accept({"CURRENT", "NAMESPACE"}) || tokens.Accept({"CURRENT", "SCHEMA"}) ||
      tokens.Accept({"CURRENT", "DATABASE"}))
    return ParseQuery("SELECT current_catalog() AS catalog, current_schema() AS namespace");
  tokens.Refuse({"PARTITIONS"}, "SHOW PARTITIONS");
  tokens.Fail("MATERIALIZED LAKE VIEWS, SCHEMAS, TABLES, VIEWS, COLUMNS, TBLPROPERTIES, FUNCTIONS or CREATE");
}

StatementNode ReadDescribe(TokenStream& tokens) {
  if (tokens.Peek(1).kind != TokenKind::kEnd && !tokens.Peek(1).Is(".")) {
    if (tokens.Accept("FUNCTION")) return ReadDescribeFunction(tokens);
    if (tokens.Accept("QUERY") || (StartsQuery(tokens) && !tokens.At("TABLE"))) {
      return ast::DescribeQuery{ReadQuery(tokens)};
    }
    if (tokens.Peek().IsAny({"SCHEMA", "DATABASE"})) ThrowUnsupported("DESCRIBE SCHEMA", tokens.Peek().position());
  }
  if (AcceptBeforeName(tokens, {"HISTORY"})) {
    ast::DescribeHistory history{.table = tokens.TakeQualifiedName("a table name")};
    if (tokens.Accept("LIMIT")) history.limit = tokens.TakeInteger("a number of versions");
    return history;
  }
  if (AcceptBeforeName(tokens, {"DETAIL"})) return ast::DescribeDetail{tokens.TakeQualifiedName("a table name")};
  if (tokens.Peek(1).IsName()) TryReadObjectKind(tokens);
  const bool extended = AcceptBeforeName(tokens, {"EXTENDED", "FORMATTED"});
  ast::DescribeTable describe{tokens.TakeQualifiedName("a table name"), extended};
  tokens.Refuse({"AS", "JSON"}, "DESCRIBE AS JSON");
  if (tokens.Peek().IsName()) ThrowUnsupported("DESCRIBE of one column or partition", tokens.Peek().position());
  return describe;
}

}  // namespace mlv::sql
