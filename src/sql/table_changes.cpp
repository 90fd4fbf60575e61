// The statements that change a table's columns, constraints and comments.
#include "sql/grammar.h"

namespace mlv::sql {
namespace {

std::optional<ast::Placement> TryReadPlacement(TokenStream& tokens) {
  if (tokens.Accept("FIRST")) return ast::Placement{};
  return tokens.Accept("AFTER") ? std::optional(ast::Placement{ReadColumnName(tokens)}) : std::nullopt;
}

ast::AddedColumn ReadAddedColumn(TokenStream& tokens) {
  const size_t start = tokens.offset();
  ast::QualifiedName within;
  while (tokens.Peek(1).Is(".")) {
    within.parts.push_back(ReadColumnName(tokens).name);
    within.position = tokens.Since(start);
    tokens.Take();
  }
  return {ReadColumnDefinition(tokens), std::move(within), TryReadPlacement(tokens)};
}

ast::ColumnChange ReadColumnChange(TokenStream& tokens) {
  ast::ColumnChange change{.column = ReadColumnPath(tokens)};
  if (tokens.Accept("TYPE")) {
    change.type = ReadDeclaredType(tokens);
  } else if (tokens.Accept("COMMENT")) {
    change.comment = tokens.TakeString("a comment in quotes");
  } else if (tokens.Accept({"SET", "NOT", "NULL"})) {
    change.nullable = false;
  } else if (tokens.Accept({"DROP", "NOT", "NULL"})) {
    change.nullable = true;
  } else if (tokens.Accept({"SET", "DEFAULT"})) {
    change.default_sql = ReadExpressionText(tokens, ReadExpression);
  } else if (tokens.Accept({"DROP", "DEFAULT"})) {
    change.default_sql = "";
  } else if (tokens.Accept({"SYNC", "IDENTITY"})) {
    change.syncs_identity = true;
  } else {
    change.placement = TryReadPlacement(tokens);
    if (!change.placement)
      tokens.Fail("TYPE, COMMENT, SET or DROP with NOT NULL or DEFAULT, FIRST, AFTER or SYNC IDENTITY");
  }
  return change;
}

bool AcceptWithColumns(TokenStream& tokens, std::string_view verb) {
  return tokens.Accept({verb, "COLUMN"}) || tokens.Accept({verb, "COLUMNS"});
}

std::string ReadCommentText(TokenStream& tokens) {
  tokens.Expect("IS");
  return tokens.Accept("NULL") ? "" : tokens.TakeString("a comment in quotes, or NULL");
}

}  // namespace

ast::TableCheck ReadTableCheck(TokenStream& tokens) {
  ast::TableCheck check{.name = tokens.TakeName("a name for the constraint")};
  if (tokens.Peek().IsAny({"PRIMARY", "FOREIGN", "UNIQUE"}))
    ThrowUnsupported("a key on a table, as opposed to a view,", tokens.Peek().position());
  tokens.Expect("CHECK");
  tokens.Expect("(");
  check.condition = ReadExpressionText(tokens, ReadExpression);
  tokens.Expect(")");
  tokens.Accept("ENFORCED");
  return check;
}

std::optional<StatementNode> TryReadTableChange(TokenStream& tokens, const ast::QualifiedName& table) {
  if (AcceptWithColumns(tokens, "ADD"))
    return ast::AddColumns{table, tokens.ListInOptionalParentheses(ReadAddedColumn)};
  if (AcceptWithColumns(tokens, "DROP"))
    return ast::DropColumns{table, tokens.Accept({"IF", "EXISTS"}), tokens.ListInOptionalParentheses(ReadColumnPath)};
  if (tokens.Accept({"RENAME", "COLUMN"})) {
    ast::ColumnChange change{.column = ReadColumnPath(tokens)};
    tokens.Expect("TO");
    change.new_name = tokens.TakeName("a new name");
    return ast::AlterColumns{table, {std::move(change)}};
  }
  if (tokens.AcceptAny({"ALTER", "CHANGE"})) {
    tokens.Accept("COLUMN");
    return ast::AlterColumns{table, tokens.List(ReadColumnChange)};
  }
  if (tokens.Accept({"ADD", "CONSTRAINT"})) return ast::AddConstraint{table, ReadTableCheck(tokens)};
  if (tokens.Accept({"DROP", "CONSTRAINT"}))
    return ast::DropConstraint{table, tokens.Accept({"IF", "EXISTS"}), tokens.TakeName("the name of a constraint")};
  if (!tokens.Accept({"CLUSTER", "BY"})) return std::nullopt;
  return ast::SetClustering{
      table, tokens.AcceptAny({"NONE", "AUTO"}) ? std::vector<ast::Identifier>() : tokens.TakeColumnNames()};
}

StatementNode ReadComment(TokenStream& tokens) {
  tokens.Expect("ON");
  if (tokens.Accept("COLUMN")) {
    ast::QualifiedName table = ReadColumnPath(tokens);
    if (table.parts.size() < 2) ThrowSyntax("expected a table and its column, as in sales.amount", table.position);
    const ast::QualifiedName column{{table.parts.back()}, table.position};
    table.parts.pop_back();
    return ast::AlterColumns{std::move(table), {{.column = column, .comment = ReadCommentText(tokens)}}};
  }
  if (!TryReadObjectKind(tokens))
    ThrowUnsupported("COMMENT ON anything but a table, a view or a column", tokens.Peek().position());
  return ast::SetComment{tokens.TakeQualifiedName("a name"), ReadCommentText(tokens)};
}

}  // namespace mlv::sql
