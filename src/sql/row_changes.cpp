// INSERT, UPDATE, DELETE and MERGE.

#include <fmt/format.h>

#include <algorithm>

#include "base/error_code.h"
#include "sql/grammar.h"

namespace mlv::sql {
namespace {

ast::PartitionValue ReadPartitionValue(TokenStream& tokens) {
  ast::PartitionValue partition{.column = tokens.TakeName("a partition column")};
  if (tokens.Accept("=")) partition.value = ReadValueExpression(tokens);
  return partition;
}

ast::Assignment ReadAssignment(TokenStream& tokens) {
  ast::QualifiedName column = ReadColumnPath(tokens);
  tokens.Expect("=");
  return {std::move(column), ReadExpression(tokens)};
}

std::vector<ast::Assignment> ReadInsertedValues(TokenStream& tokens) {
  const size_t start = tokens.offset();
  if (!tokens.At("(")) tokens.Fail("'*' or columns in parentheses");
  const std::vector<ast::QualifiedName> columns = tokens.ListInParentheses(ReadColumnPath);
  tokens.Expect("VALUES");
  const std::vector<ast::ExpressionPtr> values = tokens.ListInParentheses(ReadExpression);
  if (columns.size() != values.size()) {
    throw Error({.code = ErrorCode::kColumnCountMismatch,
                 .message = fmt::format("INSERT names {} columns but gives {} values", columns.size(), values.size()),
                 .position = tokens.Since(start)});
  }
  std::vector<ast::Assignment> assignments;
  assignments.reserve(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) assignments.push_back({columns[i], values[i]});
  return assignments;
}

ast::MergeMatch ReadMergeMatch(TokenStream& tokens) {
  const bool matched = !tokens.Accept("NOT");
  tokens.Expect("MATCHED");
  if (matched) return ast::MergeMatch::kMatched;
  if (tokens.Accept({"BY", "SOURCE"})) return ast::MergeMatch::kNotMatchedBySource;
  tokens.Accept({"BY", "TARGET"});
  return ast::MergeMatch::kNotMatched;
}

ast::MergeClause ReadMergeClause(TokenStream& tokens) {
  const size_t start = tokens.offset();
  tokens.Expect("WHEN");
  ast::MergeClause clause{.match = ReadMergeMatch(tokens)};
  if (tokens.Accept("AND")) clause.condition = ReadExpression(tokens);
  tokens.Expect("THEN");
  if (clause.match == ast::MergeMatch::kNotMatched) {
    tokens.Expect("INSERT");
    clause.action = ast::MergeAction::kInsert;
    clause.star = tokens.Accept("*");
    if (!clause.star) clause.assignments = ReadInsertedValues(tokens);
  } else if (tokens.Accept("DELETE")) {
    clause.action = ast::MergeAction::kDelete;
  } else {
    if (!tokens.Accept("UPDATE")) tokens.Fail("UPDATE or DELETE");
    tokens.Expect("SET");
    clause.star = clause.match == ast::MergeMatch::kMatched && tokens.Accept("*");
    if (!clause.star) clause.assignments = tokens.List(ReadAssignment);
  }
  clause.position = tokens.Since(start);
  return clause;
}

ast::ExpressionPtr TryReadWhere(TokenStream& tokens) {
  return tokens.Accept("WHERE") ? ReadExpression(tokens) : nullptr;
}

}  // namespace

StatementNode ReadInsert(TokenStream& tokens) {
  ast::Insert insert{.overwrite = tokens.At("OVERWRITE")};
  if (!tokens.AcceptAny({"INTO", "OVERWRITE"})) tokens.Fail("INTO or OVERWRITE");
  if (tokens.At({"LOCAL", "DIRECTORY"}) || (tokens.At("DIRECTORY") && tokens.Peek(1).kind == TokenKind::kString)) {
    ThrowUnsupported("INSERT OVERWRITE DIRECTORY", tokens.Peek().position());
  }
  tokens.Accept("TABLE");
  insert.table = tokens.TakeQualifiedName("a table name");
  if (tokens.Accept("PARTITION")) insert.partition = tokens.ListInParentheses(ReadPartitionValue);
  insert.by_name = tokens.Accept({"BY", "NAME"});
  if (!insert.by_name && tokens.At("(") && !StartsQuery(tokens, 1)) insert.columns = tokens.TakeColumnNames();
  if (!insert.overwrite && tokens.Accept({"REPLACE", "WHERE"})) insert.replaced = ReadExpression(tokens);
  insert.query = ReadQuery(tokens);
  return insert;
}

StatementNode ReadUpdate(TokenStream& tokens) {
  ast::Update update{.table = tokens.TakeQualifiedName("a table name"), .alias = TryReadTableAlias(tokens)};
  tokens.Expect("SET");
  update.assignments = tokens.List(ReadAssignment);
  if (tokens.At("FROM")) tokens.Fail("WHERE", "Use MERGE to update a table from another.");
  update.where = TryReadWhere(tokens);
  return update;
}

StatementNode ReadDelete(TokenStream& tokens) {
  tokens.Expect("FROM");
  return ast::Delete{tokens.TakeQualifiedName("a table name"), TryReadTableAlias(tokens), TryReadWhere(tokens)};
}

StatementNode ReadMerge(TokenStream& tokens) {
  const bool evolves_schema = tokens.Accept({"WITH", "SCHEMA", "EVOLUTION"});
  tokens.Expect("INTO");
  ast::Merge merge{.table = tokens.TakeQualifiedName("a table name"),
                   .alias = TryReadTableAlias(tokens),
                   .evolves_schema = evolves_schema};
  tokens.Expect("USING");
  merge.source = ReadRelationOperand(tokens);
  tokens.Expect("ON");
  merge.on = ReadExpression(tokens);
  while (merge.clauses.empty() || tokens.At("WHEN")) {
    ast::MergeClause clause = ReadMergeClause(tokens);
    const auto takes_all_rows = [&](const ast::MergeClause& earlier) {
      return earlier.match == clause.match && !earlier.condition;
    };
    if (std::ranges::any_of(merge.clauses, takes_all_rows)) {
      ThrowSyntax("this clause can never apply, since an earlier one of its kind has no condition", clause.position);
    }
    merge.clauses.push_back(std::move(clause));
  }
  return merge;
}

}  // namespace mlv::sql
