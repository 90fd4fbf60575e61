#include <fmt/ranges.h>

#include <set>

#include "base/text.h"
#include "sql/grammar.h"

namespace mlv::sql {
namespace {

std::string ReadPropertyValue(TokenStream& tokens) {
  if (tokens.Peek().kind == TokenKind::kNumber) return std::string(tokens.Take().text);
  if (tokens.Peek().IsAny({"TRUE", "FALSE"})) return ToLower(tokens.Take().text);
  return tokens.TakeString("a value in quotes, a number, true or false");
}

ast::Property ReadProperty(TokenStream& tokens) {
  const size_t start = tokens.offset();
  std::string key = ReadPropertyKey(tokens);
  tokens.Accept("=");
  return {.key = std::move(key), .value = ReadPropertyValue(tokens), .position = tokens.Since(start)};
}

ast::Identifier ReadPartitionColumn(TokenStream& tokens, std::vector<ast::ColumnDefinition>* columns) {
  if (tokens.Peek(1).Is("(")) ThrowUnsupported("partitioning by an expression", tokens.Peek().position());
  if (columns == nullptr || tokens.Peek(1).kind != TokenKind::kWord) return ReadColumnName(tokens);
  columns->push_back(ReadColumnDefinition(tokens));
  return columns->back().name;
}

int64_t ReadSignedInteger(TokenStream& tokens) {
  const int64_t sign = tokens.Accept("-") ? -1 : 1;
  return sign * tokens.TakeInteger("a whole number");
}

/// Reads the expression or the identity that follows GENERATED in a column's definition.
void ReadGeneration(TokenStream& tokens, ast::ColumnDefinition& column) {
  const bool allows_explicit_insert = tokens.Accept({"BY", "DEFAULT"});
  if (!allows_explicit_insert && !tokens.Accept("ALWAYS")) tokens.Fail("ALWAYS or BY DEFAULT");
  tokens.Expect("AS");
  if (!allows_explicit_insert && tokens.Accept("(")) {
    column.generated_sql = ReadExpressionText(tokens, ReadExpression);
    tokens.Expect(")");
    return;
  }
  tokens.Expect("IDENTITY");
  ast::Identity& identity = column.identity.emplace(ast::Identity{.allows_explicit_insert = allows_explicit_insert});
  if (!tokens.Accept("(")) return;
  while (!tokens.Accept(")")) {
    const bool is_start = tokens.Accept({"START", "WITH"});
    if (!is_start && !tokens.Accept({"INCREMENT", "BY"})) tokens.Fail("START WITH, INCREMENT BY or ')'");
    (is_start ? identity.start : identity.step) = ReadSignedInteger(tokens);
  }
  if (identity.step == 0) ThrowSyntax("the step of an identity column cannot be 0", column.name.position);
}

void ReadTableFormat(TokenStream& tokens) {
  const ast::Identifier format = tokens.TakeName("DELTA");
  if (!EqualsIgnoreCase(format.name, "delta")) ThrowUnsupported("USING " + format.name, format.position);
}

bool TryReadTableClause(TokenStream& tokens, ast::TableClauses& clauses, std::vector<ast::ColumnDefinition>* columns) {
  if (columns == nullptr && tokens.At({"USING", "ONELAKE_FILES"})) return false;
  if (columns == nullptr) tokens.Refuse({"LOCATION"}, "LOCATION");
  tokens.Refuse({"OPTIONS"}, "OPTIONS");
  tokens.Refuse({"CLUSTERED"}, "CLUSTERED BY (bucketing)");
  tokens.Refuse({"STORED"}, "STORED AS");
  tokens.Refuse({"ROW", "FORMAT"}, "ROW FORMAT");
  tokens.Refuse({"DEFAULT", "COLLATION"}, "DEFAULT COLLATION");
  if (tokens.Accept("PARTITIONED")) {
    tokens.Expect("BY");
    clauses.partitioned_by =
        tokens.ListInParentheses([&](TokenStream& item) { return ReadPartitionColumn(item, columns); });
  } else if (tokens.Accept("CLUSTER")) {
    tokens.Expect("BY");
    // AUTO sets no clustering columns, because indexes give a refresh what automatic clustering would.
    if (!tokens.AcceptAny({"AUTO", "NONE"})) clauses.cluster_by = tokens.TakeColumnNames();
  } else if (tokens.Accept("COMMENT")) {
    clauses.comment = tokens.TakeString("a comment in quotes");
  } else if (tokens.Accept("TBLPROPERTIES")) {
    clauses.properties = ReadProperties(tokens);
  } else if (tokens.Accept("LOCATION")) {
    clauses.location = tokens.TakeString("a location in quotes");
  } else if (tokens.Accept("USING")) {
    ReadTableFormat(tokens);
  } else {
    return false;
  }
  return true;
}

}  // namespace

std::optional<ast::ObjectKind> TryReadObjectKind(TokenStream& tokens) {
  if (tokens.Accept("TABLE")) return ast::ObjectKind::kTable;
  if (tokens.Accept("VIEW")) return ast::ObjectKind::kView;
  if (tokens.Accept({"STREAMING", "TABLE"}) || tokens.Accept({"STREAMING", "LIVE", "TABLE"}) ||
      tokens.Accept({"LIVE", "TABLE"}))
    return ast::ObjectKind::kLakeView;
  if (!tokens.Accept("MATERIALIZED")) return std::nullopt;
  tokens.Accept("LAKE");
  tokens.Expect("VIEW");
  return ast::ObjectKind::kLakeView;
}

ast::ColumnDefinition ReadColumnDefinition(TokenStream& tokens) {
  tokens.Refuse({"PRIMARY", "KEY"}, "PRIMARY KEY");
  tokens.Refuse({"FOREIGN", "KEY"}, "FOREIGN KEY");
  if (!tokens.Peek(2).IsAny({",", ")"})) tokens.Refuse({"CONSTRAINT"}, "a CONSTRAINT here");
  ast::ColumnDefinition column{.name = ReadColumnName(tokens)};
  column.type = ReadDeclaredType(tokens);
  while (true) {
    tokens.Refuse({"PRIMARY", "KEY"}, "PRIMARY KEY");
    const bool has_rule = !column.default_sql.empty() || !column.generated_sql.empty() || column.identity;
    if (has_rule && tokens.Peek().IsAny({"DEFAULT", "GENERATED"}))
      ThrowSyntax("a column can have only one DEFAULT or GENERATED clause", tokens.Peek().position());
    if (tokens.Accept("DEFAULT")) {
      column.default_sql = ReadExpressionText(tokens, ReadValueExpression);
    } else if (tokens.Accept("GENERATED")) {
      ReadGeneration(tokens, column);
    } else if (tokens.Accept({"NOT", "NULL"})) {
      column.nullable = false;
    } else if (tokens.Accept("COMMENT")) {
      column.comment = tokens.TakeString("a comment in quotes");
    } else if (!tokens.Accept("NULL")) {
      return column;
    }
  }
}

std::string ReadExpressionText(TokenStream& tokens, ast::ExpressionPtr (*read)(TokenStream&)) {
  const size_t start = tokens.offset();
  read(tokens);
  return std::string(tokens.TextSince(start));
}

std::string ReadPropertyKey(TokenStream& tokens) {
  if (tokens.Peek().kind == TokenKind::kString) return Unquote(tokens.Take());
  return fmt::to_string(fmt::join(tokens.TakeQualifiedName("a property name").parts, "."));
}

std::vector<ast::Property> ReadProperties(TokenStream& tokens) {
  std::vector<ast::Property> properties = tokens.ListInParentheses(ReadProperty);
  std::set<std::string_view> keys;
  for (const ast::Property& property : properties) {
    if (!keys.insert(property.key).second) {
      ThrowSyntax("the property " + QuoteString(property.key) + " is given twice", property.position);
    }
  }
  return properties;
}

ast::TableClauses ReadTableClauses(TokenStream& tokens, std::vector<ast::ColumnDefinition>* columns) {
  ast::TableClauses clauses;
  std::set<std::string> seen;
  while (true) {
    const Token& keyword = tokens.Peek();
    if (!TryReadTableClause(tokens, clauses, columns)) return clauses;
    if (!seen.insert(ToUpper(keyword.text)).second) ThrowSyntax("this clause is given twice", keyword.position());
  }
}

}  // namespace mlv::sql
