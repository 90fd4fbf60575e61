#include <array>

#include "base/text.h"
#include "sql/grammar.h"

namespace mlv::sql {
namespace {

struct BinaryOperator {
  std::string_view spelling;
  std::string_view function;
  int precedence;
  bool negated = false;
  size_t token_count = 1;
};

constexpr int kShiftPrecedence = 5;
constexpr BinaryOperator kShiftRight{">>", ">>", kShiftPrecedence, false, 2};
constexpr BinaryOperator kShiftRightUnsigned{">>>", ">>>", kShiftPrecedence, false, 3};
constexpr auto kBinaryOperators = std::to_array<BinaryOperator>(
    {{"=", "=", 1},   {"==", "=", 1},   {"<=>", "<=>", 1},   {"<>", "=", 1, true}, {"!=", "=", 1, true},
     {"<", "<", 1},   {"<=", "<=", 1},  {"!>", "<=", 1},     {">", ">", 1},        {">=", ">=", 1},
     {"!<", ">=", 1}, {"|", "|", 2},    {"^", "^", 3},       {"&", "&", 4},        {"<<", "<<", kShiftPrecedence},
     {"+", "+", 6},   {"-", "-", 6},    {"||", "concat", 6}, {"*", "*", 7},        {"/", "/", 7},
     {"%", "%", 7},   {"DIV", "div", 7}});

ast::ExpressionPtr NegateIf(bool negated, ast::ExpressionPtr expression) {
  if (!negated) return expression;
  const Position position = expression->position;
  return MakeCall("not", {std::move(expression)}, position);
}

const BinaryOperator* PeekBinaryOperator(const TokenStream& tokens) {
  const Token& token = tokens.Peek();
  if (token.kind != TokenKind::kSymbol && !token.Is("DIV")) return nullptr;
  if (token.IsAny({",", ")"})) return nullptr;
  if (tokens.At({">", ">", ">"}) && tokens.Peek(2).offset == token.offset + 2) return &kShiftRightUnsigned;
  if (tokens.At({">", ">"}) && tokens.Peek(1).offset == token.offset + 1) return &kShiftRight;
  if (token.Is("DIV") && FollowsOperand(tokens.Peek(1))) return nullptr;
  for (const BinaryOperator& candidate : kBinaryOperators) {
    if (token.Is(candidate.spelling)) return &candidate;
  }
  return nullptr;
}

ast::ExpressionPtr ReadUnary(TokenStream& tokens) {
  const Token& sign = tokens.Peek();
  const bool starts_number = sign.Is("-") && tokens.Peek(1).kind == TokenKind::kNumber;
  if (starts_number || !tokens.AcceptAny({"-", "+", "~"})) return ReadOperand(tokens);
  const Nesting nesting(tokens);
  ast::ExpressionPtr operand = ReadUnary(tokens);
  std::string name = sign.Is("-") ? "negative" : "positive";
  if (sign.Is("~")) name = "~";
  return MakeCall(std::move(name), {std::move(operand)}, tokens.Since(sign.offset));
}

ast::ExpressionPtr ReadBinary(TokenStream& tokens, int lowest_precedence) {
  const Nesting nesting(tokens);
  const size_t start = tokens.offset();
  ast::ExpressionPtr left = ReadUnary(tokens);
  while (const BinaryOperator* found = PeekBinaryOperator(tokens)) {
    if (found->precedence < lowest_precedence) break;
    for (size_t i = 0; i < found->token_count; ++i) tokens.Take();
    ast::ExpressionPtr right = ReadBinary(tokens, found->precedence + 1);
    Nesting::Grow(tokens);
    if (found->negated) Nesting::Grow(tokens);
    left = NegateIf(found->negated, MakeCall(std::string(found->function), {left, right}, tokens.Since(start)));
  }
  return left;
}

/// The operand to the left of IS, IN, BETWEEN or LIKE, and whether NOT follows it.
struct PredicateSubject {
  ast::ExpressionPtr operand;
  size_t start = 0;
  bool negated = false;
};

ast::ExpressionPtr ReadIs(TokenStream& tokens, const PredicateSubject& subject) {
  const bool negated = tokens.Accept("NOT");
  if (tokens.AcceptAny({"NULL", "UNKNOWN"})) {
    return MakeCall(negated ? "isnotnull" : "isnull", {subject.operand}, tokens.Since(subject.start));
  }
  const bool distinct = tokens.Accept({"DISTINCT", "FROM"});
  if (!distinct && !tokens.Peek().IsAny({"TRUE", "FALSE"})) tokens.Fail("NULL, TRUE, FALSE or DISTINCT FROM");
  const ast::ExpressionPtr right = distinct ? ReadValueExpression(tokens) : TryReadLiteral(tokens);
  return NegateIf(negated != distinct, MakeCall("<=>", {subject.operand, right}, tokens.Since(subject.start)));
}

ast::ExpressionPtr ReadBetween(TokenStream& tokens, const PredicateSubject& subject) {
  const ast::ExpressionPtr low = ReadValueExpression(tokens);
  tokens.Expect("AND");
  const ast::ExpressionPtr high = ReadValueExpression(tokens);
  return NegateIf(subject.negated, MakeCall("between", {subject.operand, low, high}, tokens.Since(subject.start)));
}

ast::ExpressionPtr ReadIn(TokenStream& tokens, const PredicateSubject& subject) {
  if (tokens.At("(") && StartsQuery(tokens, 1)) {
    ast::Subquery subquery = ReadSubqueryOfKind(tokens, ast::SubqueryKind::kIn);
    subquery.operands = RowFields(subject.operand);
    return NegateIf(subject.negated, MakeExpression(std::move(subquery), tokens.Since(subject.start)));
  }
  std::vector<ast::ExpressionPtr> arguments = tokens.ListInParentheses(ReadExpression);
  arguments.insert(arguments.begin(), subject.operand);
  return NegateIf(subject.negated, MakeCall("in", std::move(arguments), tokens.Since(subject.start)));
}

// NOT applies to each pattern: `a NOT LIKE ANY (x, y)` is `a NOT LIKE x OR a NOT LIKE y`.
ast::ExpressionPtr ReadLikeList(TokenStream& tokens, const PredicateSubject& subject, const std::string& function) {
  const bool all = tokens.Take().Is("ALL");
  std::vector<ast::ExpressionPtr> tests = tokens.ListInParentheses(ReadExpression);
  const Position position = tokens.Since(subject.start);
  for (ast::ExpressionPtr& test : tests) {
    test = NegateIf(subject.negated, MakeCall(function, {subject.operand, test}, position));
  }
  return tests.size() == 1 ? tests[0] : MakeCall(all ? "and" : "or", std::move(tests), position);
}

ast::ExpressionPtr ReadLike(TokenStream& tokens, const PredicateSubject& subject, const std::string& function) {
  const bool is_like = function != "rlike";
  if (is_like && tokens.Peek().IsAny({"ANY", "SOME", "ALL"}) && tokens.Peek(1).Is("(")) {
    return ReadLikeList(tokens, subject, function);
  }
  std::vector<ast::ExpressionPtr> arguments{subject.operand, ReadValueExpression(tokens)};
  if (is_like && tokens.Peek(1).kind == TokenKind::kString && tokens.Accept("ESCAPE")) {
    const Position position = tokens.Peek().position();
    std::string escape = tokens.TakeString("an escape character");
    if (CountCharacters(escape) != 1) ThrowSyntax("ESCAPE takes exactly one character", position);
    arguments.push_back(MakeString(std::move(escape), position));
  }
  return NegateIf(subject.negated, MakeCall(function, std::move(arguments), tokens.Since(subject.start)));
}

ast::ExpressionPtr ReadPredicate(TokenStream& tokens) {
  PredicateSubject subject{.start = tokens.offset()};
  subject.operand = ReadValueExpression(tokens);
  if (tokens.Peek().kind != TokenKind::kWord) return subject.operand;
  if (tokens.Accept("IS")) return ReadIs(tokens, subject);
  subject.negated = tokens.Accept("NOT");
  if (tokens.Accept("BETWEEN")) return ReadBetween(tokens, subject);
  if (tokens.Accept("IN")) return ReadIn(tokens, subject);
  if (tokens.Accept("LIKE")) return ReadLike(tokens, subject, "like");
  if (tokens.Accept("ILIKE")) return ReadLike(tokens, subject, "ilike");
  if (tokens.AcceptAny({"RLIKE", "REGEXP"})) return ReadLike(tokens, subject, "rlike");
  if (subject.negated) tokens.Fail("IN, BETWEEN or LIKE after NOT", tokens.At("NULL") ? "Write IS NOT NULL." : "");
  return subject.operand;
}

ast::ExpressionPtr ReadNot(TokenStream& tokens) {
  const size_t start = tokens.offset();
  if (!tokens.AcceptAny({"NOT", "!"})) return ReadPredicate(tokens);
  const Nesting nesting(tokens);
  ast::ExpressionPtr operand = ReadNot(tokens);
  return MakeCall("not", {std::move(operand)}, tokens.Since(start));
}

ast::ExpressionPtr ReadLogicalChain(TokenStream& tokens, std::string_view keyword,
                                    ast::ExpressionPtr (*read_operand)(TokenStream&)) {
  const size_t start = tokens.offset();
  ast::ExpressionPtr first = read_operand(tokens);
  if (!tokens.At(keyword)) return first;
  std::vector<ast::ExpressionPtr> operands{std::move(first)};
  while (tokens.Accept(keyword)) operands.push_back(read_operand(tokens));
  return MakeCall(ToLower(keyword), std::move(operands), tokens.Since(start));
}

ast::ExpressionPtr ReadAnd(TokenStream& tokens) { return ReadLogicalChain(tokens, "AND", ReadNot); }

}  // namespace

ast::ExpressionPtr ReadExpression(TokenStream& tokens) { return ReadLogicalChain(tokens, "OR", ReadAnd); }

ast::ExpressionPtr ReadValueExpression(TokenStream& tokens) { return ReadBinary(tokens, 0); }

std::optional<ast::Identifier> TryReadColumnAlias(TokenStream& tokens) {
  if (tokens.Accept("AS")) return tokens.TakeName("a name after AS");
  if (!tokens.Peek().IsName() || tokens.At("FROM")) return std::nullopt;
  const bool opens_clause = StartsClause(tokens) || tokens.At("FOR");
  const bool ends_item = tokens.Peek(1).IsAny({",", "|>"}) ||
                         (tokens.Peek(1).Is("FROM") && !tokens.Peek().IsAny({"UNION", "INTERSECT", "EXCEPT"}));
  if (opens_clause && !ends_item) return std::nullopt;
  return tokens.TakeName("a name");
}

ast::ExpressionPtr ReadStoredExpression(TokenStream& tokens) {
  const size_t start = tokens.offset();
  const ast::ExpressionPtr expression = ReadExpression(tokens);
  return MakeExpression(expression->node, tokens.Since(start));
}

ast::ExpressionPtr ReadNamedExpression(TokenStream& tokens) {
  const size_t start = tokens.offset();
  ast::Alias alias{.operand = ReadExpression(tokens)};
  if (tokens.Accept({"AS", "("}) || tokens.Accept("(")) {
    alias.names = tokens.List(ReadColumnName);
    tokens.Expect(")");
  } else if (std::optional<ast::Identifier> name = TryReadColumnAlias(tokens)) {
    alias.names.push_back(std::move(*name));
  } else {
    return alias.operand;
  }
  return MakeExpression(std::move(alias), tokens.Since(start));
}

}  // namespace mlv::sql
