#include "base/append.h"
#include "sql/grammar.h"

namespace mlv::sql {
namespace {

ast::NamedWindow ReadNamedWindow(TokenStream& tokens) {
  ast::Identifier name = tokens.TakeName("a window name");
  tokens.Expect("AS");
  return {std::move(name), ReadWindow(tokens)};
}

void ReadWindowClause(TokenStream& tokens, ast::Select& select) {
  if (tokens.Accept("WINDOW")) Append(select.windows, tokens.List(ReadNamedWindow));
}

// Reads T-SQL's `TOP (n)`, which people paste from Fabric's SQL endpoint.
ast::ExpressionPtr TryReadTop(TokenStream& tokens) {
  if (!tokens.At("TOP") || (!tokens.Peek(1).Is("(") && tokens.Peek(1).kind != TokenKind::kNumber)) return nullptr;
  tokens.Take();
  ast::ExpressionPtr count = tokens.At("(") ? tokens.InParentheses(ReadExpression) : TryReadLiteral(tokens);
  if (!FollowsOperand(tokens.Peek(1))) tokens.Refuse({"PERCENT"}, "TOP with PERCENT");
  tokens.Refuse({"WITH", "TIES"}, "TOP with TIES");
  return count;
}

void RefuseScriptTransform(const TokenStream& tokens) {
  if (!tokens.At({"TRANSFORM", "("})) return;
  const size_t after = tokens.AfterParentheses(1);
  if (tokens.Peek(after).Is("USING") || (tokens.Peek(after).Is("ROW") && tokens.Peek(after + 1).Is("FORMAT"))) {
    ThrowUnsupported("SELECT TRANSFORM", tokens.Peek().position());
  }
}

void ReadClausesAfterFrom(TokenStream& tokens, ast::Select& select) {
  if (tokens.Accept("WHERE")) select.where = ReadExpression(tokens);
  if (tokens.Accept({"GROUP", "BY"})) select.group_by = ReadGroupBy(tokens);
  if (tokens.Accept("HAVING")) select.having = ReadExpression(tokens);
  ReadWindowClause(tokens, select);
  if (tokens.Accept("QUALIFY")) select.qualify = ReadExpression(tokens);
}

ast::Query ReadInlineTable(TokenStream& tokens) {
  const ast::QueryPtr values = ReadValues(tokens);
  const ast::RelationPtr table = MakeRelation(ast::DerivedTable{values}, values->position);
  ast::RelationPtr aliased = ReadAliasOf(tokens, table);
  if (aliased == table) return *values;
  return {.body = SelectAllFrom(std::move(aliased))};
}

std::optional<ast::SetOperator> TryReadSetOperator(TokenStream& tokens, bool intersections) {
  if (intersections) return tokens.Accept("INTERSECT") ? std::optional(ast::SetOperator::kIntersect) : std::nullopt;
  if (tokens.Accept("UNION")) return ast::SetOperator::kUnion;
  if (tokens.AcceptAny({"EXCEPT", "MINUS"})) return ast::SetOperator::kExcept;
  return std::nullopt;
}

// Reads a chain of INTERSECT if `intersections` is set, or else of UNION and EXCEPT, which bind less tightly.
ast::Query ReadSetOperations(TokenStream& tokens, bool intersections) {
  const auto read_input = [&] { return intersections ? ReadQueryPrimary(tokens) : ReadSetOperations(tokens, true); };
  const size_t start = tokens.offset();
  ast::Query left = read_input();
  Position left_position = tokens.Since(start);
  while (const std::optional<ast::SetOperator> kind = TryReadSetOperator(tokens, intersections)) {
    const bool all = tokens.Accept("ALL");
    if (!all) tokens.Accept("DISTINCT");
    tokens.Refuse({"BY", "NAME"}, "a set operation BY NAME");
    const size_t right_start = tokens.offset();
    ast::Query right = read_input();
    const auto* chain = std::get_if<ast::SetOperation>(&left.body);
    if (chain == nullptr || chain->kind != *kind || chain->all != all) {
      Nesting::Grow(tokens);
      ast::QueryPtr first = MakeQuery(std::move(left), left_position);
      left = {.body = ast::SetOperation{*kind, all, {std::move(first)}}};
    }
    std::get<ast::SetOperation>(left.body).inputs.push_back(MakeQuery(std::move(right), tokens.Since(right_start)));
    left_position = tokens.Since(start);
  }
  return left;
}

void ReadOrdering(TokenStream& tokens, ast::Query& query) {
  if (tokens.Accept({"ORDER", "BY"}) || tokens.Accept({"CLUSTER", "BY"})) {
    query.order_by = tokens.List(ReadSortItem);
    return;
  }
  if (tokens.Accept({"DISTRIBUTE", "BY"})) tokens.List(ReadExpression);
  if (tokens.Accept({"SORT", "BY"})) query.order_by = tokens.List(ReadSortItem);
  if (tokens.Accept({"DISTRIBUTE", "BY"})) tokens.List(ReadExpression);
}

ast::CommonTable ReadCommonTable(TokenStream& tokens) {
  if (tokens.At("SELECT") && !tokens.Peek(1).Is("AS")) tokens.Fail("a name for a common table");
  ast::CommonTable table{.name = tokens.TakeName("a name for a common table")};
  if (tokens.At("(") && !StartsQuery(tokens, 1)) table.columns = tokens.TakeColumnNames();
  tokens.Refuse({"MAX", "RECURSION"}, "MAX RECURSION LEVEL");
  tokens.Accept("AS");
  table.query = tokens.InParentheses(ReadQuery);
  // A common table may read the one before it, so each counts towards the height of the tree.
  Nesting::Grow(tokens);
  return table;
}

}  // namespace

ast::Query ReadSelect(TokenStream& tokens, ast::RelationPtr from) {
  ast::Query query;
  auto& select = query.body.emplace<ast::Select>();
  select.distinct = tokens.Accept("DISTINCT");
  if (!select.distinct && !FollowsOperand(tokens.Peek(1))) tokens.Accept("ALL");
  query.limit = TryReadTop(tokens);
  RefuseScriptTransform(tokens);
  select.items = tokens.List(ReadNamedExpression);
  if (from) {
    select.from = ReadLateralViews(tokens, std::move(from));
  } else if (tokens.Accept("FROM")) {
    select.from = ReadFrom(tokens);
  } else {
    tokens.Refuse({"LATERAL", "VIEW"}, "LATERAL VIEW without FROM");
  }
  ReadClausesAfterFrom(tokens, select);
  return query;
}

ast::Query ReadQueryPrimary(TokenStream& tokens) {
  if (tokens.Accept("SELECT")) return ReadSelect(tokens, nullptr);
  if (tokens.At("(")) return {.body = tokens.InParentheses(ReadQuery)};
  if (tokens.At("VALUES")) return ReadInlineTable(tokens);
  if (tokens.Accept("TABLE")) {
    const ast::QualifiedName name = tokens.TakeQualifiedName("a table name");
    return {.body = SelectAllFrom(MakeRelation(ast::TableReference{name}, name.position))};
  }
  if (!tokens.Accept("FROM")) tokens.Fail("a query");
  ast::RelationPtr from = ReadFrom(tokens);
  tokens.Refuse({"INSERT"}, "FROM ... INSERT");
  if (tokens.Accept("SELECT")) return ReadSelect(tokens, std::move(from));
  return {.body = SelectAllFrom(std::move(from))};
}

void ReadQueryTail(TokenStream& tokens, ast::Query& query) {
  ReadOrdering(tokens, query);
  if (auto* select = std::get_if<ast::Select>(&query.body)) ReadWindowClause(tokens, *select);
  if (query.limit && tokens.At("LIMIT"))
    ThrowSyntax("a query cannot have both TOP and LIMIT", tokens.Peek().position());
  if (tokens.Accept("LIMIT") && !tokens.Accept("ALL")) query.limit = ReadExpression(tokens);
  if (tokens.Accept("OFFSET")) query.offset = ReadExpression(tokens);
}

ast::QueryPtr ReadValues(TokenStream& tokens) {
  const size_t start = tokens.Take().offset;
  ast::Values values{tokens.List([](TokenStream& row) { return RowFields(ReadExpression(row)); })};
  return MakeQuery({.body = std::move(values)}, tokens.Since(start));
}

ast::Query ReadWith(TokenStream& tokens) {
  ast::Query query;
  if (!tokens.Accept("WITH")) return query;
  query.recursive = !tokens.Peek(1).IsAny({"AS", "("}) && tokens.Accept("RECURSIVE");
  query.with = tokens.List(ReadCommonTable);
  return query;
}

ast::QueryPtr ReadQueryAfterWith(TokenStream& tokens, ast::Query with, size_t start) {
  const size_t start_of_body = tokens.offset();
  ast::Query query = ReadSetOperations(tokens, false);
  ReadQueryTail(tokens, query);
  if (tokens.At("|>")) query = ReadPipe(tokens, std::move(query), start_of_body);
  query.with = std::move(with.with);
  query.recursive = with.recursive;
  return MakeQuery(std::move(query), tokens.Since(start));
}

ast::QueryPtr ReadQuery(TokenStream& tokens) {
  const Nesting nesting(tokens);
  const size_t start = tokens.offset();
  return ReadQueryAfterWith(tokens, ReadWith(tokens), start);
}

}  // namespace mlv::sql
