#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "sql/grammar.h"

namespace mlv::sql {
namespace {

// Whether the next word may follow a table as a keyword. To be the table's alias, such a word needs AS or backticks.
bool ContinuesRelation(const TokenStream& tokens) {
  if (tokens.Peek().IsAny({"PIVOT", "UNPIVOT", "TABLESAMPLE"}))
    return tokens.Peek(1).IsAny({"(", "INCLUDE", "EXCLUDE"});
  return StartsClause(tokens) || tokens.Peek().IsAny({"JOIN", "INNER", "CROSS", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI",
                                                      "NATURAL", "LATERAL", "ON", "USING", "SET", "WHEN"});
}

bool AtWatermark(const TokenStream& tokens) {
  if (!tokens.At("WATERMARK")) return false;
  for (size_t ahead = 2; tokens.Peek(ahead).kind != TokenKind::kEnd; ++ahead) {
    if (tokens.Peek(ahead).IsAny({"FROM", "JOIN"})) break;
    if (tokens.Peek(ahead).Is("DELAY") && tokens.Peek(ahead + 1).Is("OF")) return true;
  }
  return false;
}

// Skips a WATERMARK clause. It lets Spark discard old state and drop late rows, but LakeViews takes every late row.
void SkipWatermark(TokenStream& tokens) {
  if (!AtWatermark(tokens)) return;
  tokens.Take();
  ReadExpression(tokens);
  if (tokens.At("AS")) ThrowUnsupported("a name for a watermark's expression", tokens.Peek().position());
  tokens.Expect("DELAY");
  tokens.Expect("OF");
  if (!TryReadInterval(tokens)) tokens.Fail("an interval");
}

ast::ExpressionPtr ReadGeneratorCall(TokenStream& tokens) {
  const ast::QualifiedName name = tokens.TakeQualifiedName("a function such as explode");
  const Nesting nesting(tokens);
  return ReadCall(tokens, ToLower(fmt::to_string(fmt::join(name.parts, "."))), name.position.offset);
}

bool StartsTableFunction(const TokenStream& tokens) {
  if (tokens.At({"IDENTIFIER", "("})) return tokens.Peek(tokens.AfterParentheses(1)).Is("(");
  size_t ahead = 0;
  while (tokens.Peek(ahead).IsName() && tokens.Peek(ahead + 1).Is(".")) ahead += 2;
  return tokens.Peek(ahead).IsName() && tokens.Peek(ahead + 1).Is("(") && !tokens.At("WHERE");
}

ast::RelationPtr ReadTable(TokenStream& tokens) {
  const size_t start = tokens.offset();
  ast::TableReference table{.name = tokens.TakeQualifiedName("a table name")};
  ReadTimeTravel(tokens, table);
  tokens.Refuse({"WITH", "("}, "WITH (options) after a table");
  return MakeRelation(std::move(table), tokens.Since(start));
}

std::optional<ast::JoinKind> TryReadJoinKind(TokenStream& tokens) {
  if (tokens.At("JOIN") || tokens.AcceptAny({"INNER", "CROSS"})) return ast::JoinKind::kInner;
  const bool left = tokens.Accept("LEFT");
  if (tokens.Accept("SEMI")) return ast::JoinKind::kSemi;
  if (tokens.Accept("ANTI")) return ast::JoinKind::kAnti;
  ast::JoinKind kind = ast::JoinKind::kLeft;
  if (!left) {
    kind = tokens.At("RIGHT") ? ast::JoinKind::kRight : ast::JoinKind::kFull;
    if (!tokens.AcceptAny({"RIGHT", "FULL"})) return std::nullopt;
  }
  tokens.Accept("OUTER");
  return kind;
}

ast::RelationPtr TryReadLateralView(TokenStream& tokens, const ast::RelationPtr& input) {
  if (!tokens.Accept({"LATERAL", "VIEW"})) return nullptr;
  ast::LateralView view{.input = input, .outer = tokens.Accept("OUTER")};
  view.call = ReadGeneratorCall(tokens);
  if (!tokens.At("AS")) view.alias = TryReadTableAlias(tokens);
  if (tokens.Accept("AS") || (tokens.Peek().IsName() && !ContinuesRelation(tokens))) {
    view.columns = tokens.List(ReadColumnName);
  }
  return MakeRelation(std::move(view), tokens.Since(input->position.offset));
}

}  // namespace

// Spark gives a comma the same precedence as JOIN.
ast::RelationPtr TryReadJoin(TokenStream& tokens, const ast::RelationPtr& left) {
  ast::Join join{.left = left};
  if (tokens.Accept(",")) {
    join.right = ReadRelationOperand(tokens);
    return MakeRelation(std::move(join), tokens.Since(left->position.offset));
  }
  join.natural = tokens.Accept("NATURAL");
  const std::optional<ast::JoinKind> kind = TryReadJoinKind(tokens);
  if (!kind && !join.natural) return nullptr;
  if (tokens.At("APPLY")) tokens.Fail("JOIN", "Use JOIN LATERAL, or LATERAL VIEW with a generator.");
  tokens.Expect("JOIN");
  join.kind = kind.value_or(ast::JoinKind::kInner);
  join.right = ReadRelationOperand(tokens);
  if (!join.natural && tokens.Accept("ON")) {
    join.on = ReadExpression(tokens);
  } else if (!join.natural && tokens.Accept("USING")) {
    join.using_columns = tokens.TakeColumnNames();
  }
  return MakeRelation(std::move(join), tokens.Since(left->position.offset));
}

ast::RelationPtr ReadUnaliasedRelation(TokenStream& tokens) {
  const size_t start = tokens.offset();
  const bool lateral = tokens.Accept("LATERAL");
  if (ast::RelationPtr stream = TryReadStream(tokens)) return stream;
  if (std::optional<ast::FileRead> files = TryReadFiles(tokens))
    return MakeRelation(*std::move(files), tokens.Since(start));
  const bool is_values = tokens.At("VALUES") && StartsQuery(tokens);
  if (is_values || (tokens.At("(") && StartsQuery(tokens, 1))) {
    ast::DerivedTable table{is_values ? ReadValues(tokens) : tokens.InParentheses(ReadQuery), lateral};
    return MakeRelation(std::move(table), tokens.Since(start));
  }
  if (StartsTableFunction(tokens)) {
    ast::TableFunction function{ReadGeneratorCall(tokens), lateral};
    return MakeRelation(std::move(function), tokens.Since(start));
  }
  if (lateral) tokens.Fail("a subquery or a function after LATERAL");
  if (tokens.Accept("(")) {
    ast::RelationPtr inner = ReadFrom(tokens);
    tokens.Expect(")");
    return inner;
  }
  if (StartsClause(tokens) && tokens.Peek().IsAny({"SELECT", "WHERE", "GROUP", "ORDER"})) tokens.Fail("a table name");
  return ReadTable(tokens);
}

void ReadTimeTravel(TokenStream& tokens, ast::TableReference& table) {
  const size_t ahead = tokens.At("FOR") ? 1 : 0;
  const bool by_version = tokens.Peek(ahead).IsAny({"VERSION", "SYSTEM_VERSION"});
  if (!by_version && !tokens.Peek(ahead).IsAny({"TIMESTAMP", "SYSTEM_TIME"})) return;
  if (!tokens.Peek(ahead + 1).Is("AS")) return;
  tokens.Accept("FOR");
  tokens.Take();
  tokens.Expect("AS");
  tokens.Expect("OF");
  (by_version ? table.version : table.timestamp) = ReadValueExpression(tokens);
}

std::optional<ast::Identifier> TryReadTableAlias(TokenStream& tokens) {
  if (tokens.Accept("AS")) return tokens.TakeName("a name after AS");
  if (!tokens.Peek().IsName() || ContinuesRelation(tokens) || AtWatermark(tokens)) return std::nullopt;
  return tokens.TakeName("a name");
}

ast::RelationPtr ReadAliasOf(TokenStream& tokens, ast::RelationPtr input) {
  std::optional<ast::Identifier> alias = TryReadTableAlias(tokens);
  if (!alias) return input;
  const size_t start = input->position.offset;
  ast::AliasedRelation aliased{.input = std::move(input), .alias = std::move(*alias)};
  if (tokens.At("(")) aliased.columns = tokens.TakeColumnNames();
  return MakeRelation(std::move(aliased), tokens.Since(start));
}

ast::RelationPtr ReadRelationOperand(TokenStream& tokens) {
  ast::RelationPtr relation = ReadUnaliasedRelation(tokens);
  SkipWatermark(tokens);
  relation = ReadSampleOf(tokens, ReadAliasOf(tokens, ReadSampleOf(tokens, std::move(relation))));
  SkipWatermark(tokens);
  return relation;
}

ast::RelationPtr ReadLateralViews(TokenStream& tokens, ast::RelationPtr input) {
  while (ast::RelationPtr view = TryReadLateralView(tokens, input)) {
    Nesting::Grow(tokens);
    input = std::move(view);
  }
  return input;
}

ast::RelationPtr ReadFrom(TokenStream& tokens) {
  const Nesting nesting(tokens);
  ast::RelationPtr relation = ReadRelationOperand(tokens);
  while (true) {
    relation = ReadLateralViews(tokens, relation);
    ast::RelationPtr longer = TryReadJoin(tokens, relation);
    if (!longer) longer = TryReadPivotOrUnpivot(tokens, relation);
    if (!longer) return relation;
    Nesting::Grow(tokens);
    relation = std::move(longer);
  }
}

}  // namespace mlv::sql
