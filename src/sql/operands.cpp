#include <fmt/ranges.h>

#include "base/append.h"
#include "base/text.h"
#include "sql/grammar.h"

namespace mlv::sql {
namespace {

ast::ExpressionPtr ReadCase(TokenStream& tokens) {
  const size_t start = tokens.Take().offset;
  ast::Case node;
  if (!tokens.At("WHEN")) node.operand = ReadExpression(tokens);
  if (!tokens.At("WHEN")) tokens.Fail("WHEN");
  while (tokens.Accept("WHEN")) {
    ast::ExpressionPtr condition = ReadExpression(tokens);
    tokens.Expect("THEN");
    node.branches.push_back({std::move(condition), ReadExpression(tokens)});
  }
  if (tokens.Accept("ELSE")) node.otherwise = ReadExpression(tokens);
  if (!tokens.Accept("END")) tokens.Fail(node.otherwise ? "END" : "WHEN, ELSE or END");
  return MakeExpression(std::move(node), tokens.Since(start));
}

ast::ExpressionPtr ReadCast(TokenStream& tokens) {
  const Token& keyword = tokens.Take();
  tokens.Expect("(");
  ast::Cast cast{.operand = ReadExpression(tokens), .is_try = keyword.Is("TRY_CAST")};
  tokens.Expect("AS");
  cast.type = ReadDataType(tokens);
  tokens.Expect(")");
  return MakeExpression(std::move(cast), tokens.Since(keyword.offset));
}

ast::ExpressionPtr ReadSubquery(TokenStream& tokens) {
  const size_t start = tokens.offset();
  const ast::SubqueryKind kind = tokens.Accept("EXISTS") ? ast::SubqueryKind::kExists : ast::SubqueryKind::kScalar;
  ast::Subquery subquery = ReadSubqueryOfKind(tokens, kind);
  return MakeExpression(std::move(subquery), tokens.Since(start));
}

ast::ExpressionPtr ReadLambda(TokenStream& tokens) {
  const size_t start = tokens.offset();
  ast::Lambda lambda;
  lambda.parameters = tokens.At("(") ? tokens.TakeColumnNames() : std::vector{tokens.TakeName("a parameter")};
  tokens.Expect("->");
  lambda.body = ReadExpression(tokens);
  return MakeExpression(std::move(lambda), tokens.Since(start));
}

ast::ExpressionPtr ReadParenthesized(TokenStream& tokens) {
  if (tokens.Peek(tokens.AfterParentheses(0)).Is("->")) return ReadLambda(tokens);
  if (StartsQuery(tokens, 1)) return ReadSubquery(tokens);
  const size_t start = tokens.offset();
  std::vector<ast::ExpressionPtr> items = tokens.ListInParentheses(ReadNamedExpression);
  if (items.size() > 1) return MakeCall("struct", std::move(items), tokens.Since(start));
  if (const auto* alias = std::get_if<ast::Alias>(&items[0]->node)) {
    ThrowSyntax("expected ')', but found an alias", alias->names[0].position, "Put the alias after the parenthesis.");
  }
  return items[0];
}

// Reads the optional EXCEPT list of a star. The `*` has already been taken.
ast::ExpressionPtr ReadStar(TokenStream& tokens, std::vector<std::string> qualifier, size_t start) {
  ast::Star star{.qualifier = std::move(qualifier)};
  if (tokens.At({"EXCEPT", "("}) && !StartsQuery(tokens, 2)) {
    tokens.Take();
    star.except = tokens.ListInParentheses(ReadColumnPath);
  }
  return MakeExpression(std::move(star), tokens.Since(start));
}

ast::ExpressionPtr ReadColumnOrCall(TokenStream& tokens) {
  const size_t start = tokens.offset();
  std::vector<std::string> parts = tokens.TakeNameParts("an expression");
  while (tokens.Accept(".")) {
    if (tokens.Accept("*")) return ReadStar(tokens, std::move(parts), start);
    Append(parts, tokens.TakeNameParts("a name after the dot"));
  }
  if (tokens.At("(")) return ReadCall(tokens, ToLower(fmt::to_string(fmt::join(parts, "."))), start);
  return MakeExpression(ast::ColumnReference{std::move(parts)}, tokens.Since(start));
}

// Throws for a keyword that stands where an expression is missing. Otherwise it would be read as a column's name, and
// the error would point at a later token.
void RejectMisplacedKeyword(const TokenStream& tokens) {
  const Token& next = tokens.Peek(1);
  if (FollowsOperand(next)) return;
  if (tokens.At("SELECT")) tokens.Fail("an expression", "A subquery needs parentheses around it.");
  const bool before_operand = next.kind != TokenKind::kSymbol || next.Is("(");
  const bool before_by = next.Is("BY") && tokens.Peek().IsAny({"GROUP", "ORDER"});
  if (before_by || (before_operand && tokens.Peek().IsAny({"FROM", "WHERE"}))) tokens.Fail("an expression");
  if (tokens.Peek().IsAny({"ANY", "SOME", "ALL"}) && next.Is("(") && StartsQuery(tokens, 2)) {
    ThrowUnsupported("a comparison with ANY, SOME or ALL of a subquery", tokens.Peek().position());
  }
}

ast::ExpressionPtr ReadParameterMarker(TokenStream& tokens) {
  const size_t start = tokens.offset();
  const std::string name = tokens.Accept(":") ? ":" + tokens.TakeName("the name of a parameter").name
                                              : fmt::format("?{}", tokens.TakeQuestionMark());
  return MakeExpression(ast::ColumnReference{{name}}, tokens.Since(start));
}

std::string KeyInBrackets(const std::string& key) {
  return key.find('\'') == std::string::npos ? "['" + key + "']" : "[\"" + key + "\"]";
}

/// Reads the path after the colon in `value:a.b[0]`, and returns it in the form that `variant_get` takes, "$.a.b[0]".
ast::ExpressionPtr ReadPathAfterColon(TokenStream& tokens) {
  const size_t start = tokens.offset();
  std::string path = "$";
  while (true) {
    if (tokens.Accept("[")) {
      if (tokens.Peek().kind == TokenKind::kString) {
        path += KeyInBrackets(tokens.TakeString("a key"));
      } else {
        path += tokens.Accept("*") ? "[*]" : fmt::format("[{}]", tokens.TakeInteger("an index, or a key in quotes"));
      }
      tokens.Expect("]");
    } else if (path.size() == 1 || tokens.Accept(".")) {
      const std::string key = tokens.TakeName("a key").name;
      path += key.find_first_of(".[") == std::string::npos ? "." + key : KeyInBrackets(key);
    } else {
      return MakeString(std::move(path), tokens.Since(start));
    }
  }
}

ast::ExpressionPtr ReadPrimary(TokenStream& tokens) {
  if (ast::ExpressionPtr literal = TryReadLiteral(tokens)) return literal;
  const Token& first = tokens.Peek();
  const Token& second = tokens.Peek(1);
  if (first.Is("(")) return ReadParenthesized(tokens);
  if (tokens.Accept("*")) return ReadStar(tokens, {}, first.offset);
  if (first.IsAny({"?", ":"})) return ReadParameterMarker(tokens);
  if (!first.IsName()) tokens.Fail("an expression");
  if (second.Is("->")) return ReadLambda(tokens);
  if (first.Is("CASE") && !FollowsOperand(second)) return ReadCase(tokens);
  if (first.IsAny({"CAST", "TRY_CAST"}) && second.Is("(")) return ReadCast(tokens);
  if (tokens.At({"EXISTS", "("}) && StartsQuery(tokens, 2)) return ReadSubquery(tokens);
  RejectMisplacedKeyword(tokens);
  return ReadColumnOrCall(tokens);
}

ast::ExpressionPtr TryReadSuffix(TokenStream& tokens, const ast::ExpressionPtr& operand, size_t start) {
  if (tokens.Accept("[")) {
    ast::Subscript subscript{operand, ReadValueExpression(tokens)};
    tokens.Expect("]");
    return MakeExpression(std::move(subscript), tokens.Since(start));
  }
  if (tokens.Accept(".")) {
    ast::FieldAccess access{operand, tokens.TakeName("a field name")};
    return MakeExpression(std::move(access), tokens.Since(start));
  }
  if (tokens.Accept("::")) {
    ast::Cast cast{operand, ReadDataType(tokens)};
    return MakeExpression(std::move(cast), tokens.Since(start));
  }
  if (tokens.Accept(":")) {
    const ast::ExpressionPtr path = ReadPathAfterColon(tokens);
    return MakeCall(":", {operand, path}, tokens.Since(start));
  }
  if (tokens.At("COLLATE") && !FollowsOperand(tokens.Peek(1))) ThrowUnsupported("COLLATE", tokens.Peek().position());
  return nullptr;
}

}  // namespace

ast::ExpressionPtr ReadOperand(TokenStream& tokens) {
  const size_t start = tokens.offset();
  ast::ExpressionPtr operand = ReadPrimary(tokens);
  while (ast::ExpressionPtr longer = TryReadSuffix(tokens, operand, start)) {
    Nesting::Grow(tokens);
    operand = std::move(longer);
  }
  return operand;
}

ast::Subquery ReadSubqueryOfKind(TokenStream& tokens, ast::SubqueryKind kind) {
  constexpr size_t kLongestCompared = 10'000;
  const size_t start = tokens.offset();
  ast::Subquery subquery{.kind = kind, .query = tokens.InParentheses(ReadQuery)};
  const std::string_view text = tokens.TextSince(start);
  // Two subqueries with question marks differ even if their texts match, since each mark is a parameter of its own.
  if (text.size() > kLongestCompared || text.find('?') != std::string_view::npos) return subquery;
  Lexer lexer(text, 0);
  for (Token token = lexer.Next(); token.kind != TokenKind::kEnd; token = lexer.Next())
    (subquery.spelling += token.text) += ' ';
  return subquery;
}

}  // namespace mlv::sql
