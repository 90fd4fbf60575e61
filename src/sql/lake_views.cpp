// CREATE MATERIALIZED LAKE VIEW and CREATE STREAMING TABLE.

#include <algorithm>

#include "sql/grammar.h"

namespace mlv::sql {
namespace {

// Looks ahead for USING ONELAKE_FILES. That clause follows the column list, but decides how the list is read.
bool ReadsFiles(const TokenStream& tokens) {
  for (size_t ahead = 0; tokens.Peek(ahead).kind != TokenKind::kEnd; ++ahead) {
    if (tokens.Peek(ahead).Is("USING") && tokens.Peek(ahead + 1).Is("ONELAKE_FILES")) return true;
  }
  return false;
}

bool TryReadColumnClause(TokenStream& tokens, ast::DeclaredColumn& column, ast::CreateLakeView& view) {
  tokens.Refuse({"GENERATED", "ALWAYS", "AS", "IDENTITY"}, "an identity column");
  tokens.Refuse({"GENERATED", "BY"}, "an identity column");
  tokens.Refuse({"MASK"}, "a column's MASK");
  if (tokens.Accept({"NOT", "NULL"})) {
    column.nullable = false;
  } else if (tokens.Accept("COMMENT")) {
    view.column_comments.push_back({column.name, tokens.TakeString("a comment in quotes")});
  } else if (tokens.Accept({"GENERATED", "ALWAYS", "AS", "("})) {
    column.generated = ReadStoredExpression(tokens);
    tokens.Expect(")");
  } else if (tokens.Accept("DEFAULT")) {
    const size_t start = tokens.offset();
    const ast::ExpressionPtr value = ReadValueExpression(tokens);
    column.default_value = MakeExpression(value->node, tokens.Since(start));
  } else {
    return tokens.Accept("NULL") || TryReadKeyOfColumn(tokens, column.name, view.constraints);
  }
  return true;
}

void ReadDeclaredColumn(TokenStream& tokens, ast::CreateLakeView& view) {
  ast::DeclaredColumn column{.name = tokens.TakeName("a column name or CONSTRAINT")};
  if (!tokens.Peek().IsAny({",", ")", "COMMENT", "NOT", "PRIMARY", "CONSTRAINT", "REFERENCES", "MASK"}))
    column.type = ReadDeclaredType(tokens);
  while (TryReadColumnClause(tokens, column, view)) {
  }
  view.columns.push_back(std::move(column));
}

void ReadViewElement(TokenStream& tokens, ast::CreateLakeView& view) {
  if (tokens.Accept("REFRESH_HINT")) {
    ast::Identifier name = tokens.TakeName("a name for the hint");
    tokens.Expect("UNIQUE");
    view.hints.push_back({std::move(name), tokens.TakeColumnNames()});
  } else if (StartsConstraint(tokens)) {
    ReadConstraint(tokens, view.constraints);
  } else if (view.files && !tokens.Peek(1).Is("COMMENT")) {
    const ast::ColumnDefinition& column = view.files->columns.emplace_back(ReadColumnDefinition(tokens));
    if (column.comment) view.column_comments.push_back({column.name, *column.comment});
  } else {
    ReadDeclaredColumn(tokens, view);
  }
}

/// Clears the declared columns if each has only a comment. Such a list describes some of the query's columns and
/// declares none. A view of files keeps its declared columns in `files` instead.
void DropCommentOnlyColumns(ast::CreateLakeView& view) {
  const auto is_bare = [](const ast::DeclaredColumn& column) {
    return column.type.Is(TypeId::kNull) && column.nullable;
  };
  if (view.files || (view.columns.size() == view.column_comments.size() && std::ranges::all_of(view.columns, is_bare)))
    view.columns.clear();
}

void ReadViewElements(TokenStream& tokens, ast::CreateLakeView& view) {
  while (tokens.At("(") && !StartsQuery(tokens, 1)) {
    tokens.Take();
    for (bool more = true; more; more = tokens.Accept(",")) ReadViewElement(tokens, view);
    if (!tokens.Accept(")")) tokens.Fail("',' or ')'");
  }
}

void ReadFileOptions(TokenStream& tokens, ast::FileClause& files) {
  const size_t start = tokens.offset();
  if (!files.options.empty() || !tokens.Accept({"USING", "ONELAKE_FILES"})) return;
  tokens.Expect("OPTIONS");
  files.options = ReadProperties(tokens);
  files.position = tokens.Since(start);
}

// Adds clauses that follow the constraints to those that came before them.
void MergeClauses(ast::TableClauses& clauses, ast::TableClauses more, Position position) {
  const bool repeats = (clauses.comment && more.comment) || (!clauses.properties.empty() && !more.properties.empty()) ||
                       (!clauses.partitioned_by.empty() && !more.partitioned_by.empty()) ||
                       (!clauses.cluster_by.empty() && !more.cluster_by.empty());
  if (repeats) ThrowSyntax("a clause here is given twice", position);
  if (more.comment) clauses.comment = std::move(more.comment);
  if (!more.properties.empty()) clauses.properties = std::move(more.properties);
  if (!more.partitioned_by.empty()) clauses.partitioned_by = std::move(more.partitioned_by);
  if (!more.cluster_by.empty()) clauses.cluster_by = std::move(more.cluster_by);
}

void RequireSelectOverFiles(const ast::CreateLakeView& view) {
  const auto* select = std::get_if<ast::Select>(&view.query->body);
  if (select != nullptr && !select->from && !view.files->options.empty()) return;
  ThrowSyntax("the query of a view of files is one SELECT without FROM",
              select != nullptr && select->from ? select->from->position : view.query->position,
              "Its columns are those of the files. To join them with a table, make a second view.");
}

void ReadRefreshClauses(TokenStream& tokens, ast::CreateLakeView& view) {
  tokens.Refuse({"WITH", "ROW", "FILTER"}, "WITH ROW FILTER");
  tokens.Refuse({"BACKFILL"}, "BACKFILL FROM");
  if (!view.schedule) view.schedule = TryReadScheduleClause(tokens);
  if (view.frozen || !tokens.Peek().IsAny({"FROZEN", "IMMUTABLE"})) return;
  if (view.is_streaming) tokens.Fail("AS or FLOW", "A streaming table's rows stay as they are without FROZEN WHERE.");
  tokens.Take();
  view.frozen = ReadFrozenCondition(tokens);
}

/// Reads up to the query or flow, or to the end of a statement that needs neither.
void ReadViewClauses(TokenStream& tokens, ast::CreateLakeView& view) {
  const bool may_end = view.files || view.is_streaming;
  while (!tokens.At("AS") && !(view.is_streaming && tokens.At("FLOW")) && !(may_end && tokens.AtEnd())) {
    const size_t before = tokens.offset();
    ReadViewElements(tokens, view);
    if (view.files) ReadFileOptions(tokens, *view.files);
    ReadRefreshClauses(tokens, view);
    const size_t start = tokens.offset();
    ast::TableClauses clauses = ReadTableClauses(tokens);
    MergeClauses(view.clauses, std::move(clauses), tokens.Since(start));
    if (tokens.Since(before).length == 0) {
      tokens.Fail("AS and a query", tokens.At("CONSTRAINT") ? "Put the constraints in parentheses." : "");
    }
  }
  DropCommentOnlyColumns(view);
}

}  // namespace

ast::ExpressionPtr ReadFrozenCondition(TokenStream& tokens) {
  tokens.Expect("WHERE");
  return tokens.InParentheses(ReadStoredExpression);
}

ast::CreateLakeView ReadCreateLakeView(TokenStream& tokens, ast::CreateLakeView view) {
  view.if_not_exists = ReadIfNotExists(tokens);
  view.name = tokens.TakeQualifiedName("a name for the view");
  if (!view.is_streaming && ReadsFiles(tokens)) view.files.emplace();
  ReadViewClauses(tokens, view);
  if (tokens.AtEnd()) return view;
  if (view.is_streaming) {
    view.flow = tokens.Take().Is("AS") ? ReadInsertFlow(tokens) : ReadInlineFlow(tokens);
    return view;
  }
  tokens.Take();
  view.query = view.files ? ReadQuery(tokens) : ReadQueryOrKeepText(tokens);
  if (view.files) RequireSelectOverFiles(view);
  return view;
}

}  // namespace mlv::sql
