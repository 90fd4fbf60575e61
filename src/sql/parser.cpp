#include "sql/parser.h"

#include <utility>

#include "base/text.h"
#include "sql/grammar.h"

namespace mlv::sql {
namespace {

template <typename Result>
Result ParseWhole(std::string_view text, std::string_view what, Result (*read)(TokenStream&)) {
  try {
    TokenStream tokens(text, 0);
    Result result = read(tokens);
    ExpectEnd(tokens, what);
    ExpectEnd(TokenStream(text, tokens.next_offset()), what);
    return result;
  } catch (Error& error) {
    error.Locate(text);
    throw;
  }
}

Schema ReadSchema(TokenStream& tokens) {
  if (tokens.At("STRUCT") && tokens.Peek(1).IsAny({"<", "<>"})) return ReadDataType(tokens).fields();
  return tokens.List(ReadField);
}

}  // namespace

void ExpectEnd(const TokenStream& tokens, std::string_view what) {
  if (tokens.AtEnd()) return;
  std::string hint;
  if (tokens.At(")")) {
    hint = "This parenthesis closes none.";
  } else if (tokens.At("SELECT")) {
    hint = "If a new statement starts here, end the one before it with a semicolon.";
  } else if (tokens.Peek().kind == TokenKind::kString) {
    hint = "Names are quoted with backticks, as in `my name`.";
  } else if (tokens.Peek().IsName() && !StartsClause(tokens)) {
    hint = "A comma may be missing before this, or a keyword misspelled.";
  }
  tokens.Fail("the end of the " + std::string(what), std::move(hint));
}

ast::QueryPtr ParseViewQuery(std::string_view text) {
  return ParseWhole(text, "query", IsFunctionText(text) ? ReadFunction : ReadQueryOrKeepText);
}

ast::QueryPtr ParseQuery(std::string_view text) {
  return ParseWhole(text, "query", IsFunctionText(text) ? ReadFunction : ReadQuery);
}

ast::ExpressionPtr ParseExpression(std::string_view text) { return ParseWhole(text, "expression", ReadExpression); }

ast::Rule ParseRule(std::string_view text) { return ParseWhole(text, "constraint", ReadRule); }

ast::Flow ParseFlow(std::string_view body, bool is_auto_cdc) {
  return ParseWhole(body, "flow", is_auto_cdc ? ReadChangeFlow : ReadInsertFlow);
}

Trigger ParseTrigger(std::string_view text) { return ParseWhole(text, "trigger", ReadTrigger); }

DataType ParseDataType(std::string_view text) { return ParseWhole(text, "data type", ReadDataType); }

DataType ParseDeclaredType(std::string_view text) { return ParseWhole(text, "data type", ReadDeclaredType); }

Schema ParseSchema(std::string_view text) { return ParseWhole(text, "schema", ReadSchema); }

ast::QualifiedName ParseName(std::string_view text) {
  return ParseWhole<ast::QualifiedName>(text, "name",
                                        [](TokenStream& tokens) { return tokens.TakeQualifiedName("a name"); });
}

Script::Script(std::string_view text, std::string origin, size_t offset)
    : text_(text), origin_(std::move(origin)), offset_(offset) {}

std::optional<ast::Statement> Script::Next() {
  try {
    TokenStream tokens(text_, offset_);
    offset_ = tokens.next_offset();
    if (tokens.AtEnd()) return std::nullopt;
    ast::Statement statement = ReadStatement(tokens);
    ExpectEnd(tokens, "statement");
    return statement;
  } catch (Error& error) {
    error.Locate(text_, origin_);
    throw;
  }
}

std::vector<Position> SplitStatements(std::string_view text) {
  std::vector<Position> parts;
  size_t start = 0;
  Lexer lexer(text, 0);
  try {
    for (Token token = lexer.Next(); token.kind != TokenKind::kEnd; token = lexer.Next()) {
      if (!token.Is(";")) continue;
      parts.push_back({start, token.end() - start});
      start = token.end();
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): parsing the last part reports it
  }
  if (start < text.size()) parts.push_back({start, text.size() - start});
  return parts;
}

bool TurnsNamesIntoValues(std::string_view text) {
  Lexer lexer(text, 0);
  for (Token token = lexer.Next(); token.kind != TokenKind::kEnd; token = lexer.Next()) {
    if (token.IsAny({"TO_JSON", "`TO_JSON`", "TYPEOF", "`TYPEOF`", "UNPIVOT", "TO_XML", "`TO_XML`", "TO_VARIANT_OBJECT",
                     "`TO_VARIANT_OBJECT`"}))
      return true;
    // A cast of a variant to a struct takes the names of the fields as keys.
    if (token.Is("STRUCT") && Lexer(text, token.end()).Next().Is("<")) return true;
  }
  return false;
}

std::string CanonicalSql(std::string_view text, bool keeps_case) {
  keeps_case = keeps_case || TurnsNamesIntoValues(text);
  std::string canonical;
  bool follows_dot = false;
  Lexer lexer(text, 0);
  for (Token token = lexer.Next(); token.kind != TokenKind::kEnd; token = lexer.Next()) {
    // After a dot, a word may be the key of a map, and after a colon that of a variant.
    const bool folds = token.kind == TokenKind::kWord && !keeps_case && !follows_dot;
    (canonical += folds ? ToLower(token.text) : std::string(token.text)) += ' ';
    follows_dot = token.IsAny({".", ":"});
  }
  return canonical;
}

bool EndsStatement(std::string_view text) {
  Lexer lexer(text, 0);
  bool ends = false;
  try {
    for (Token token = lexer.Next(); token.kind != TokenKind::kEnd; token = lexer.Next()) ends = token.Is(";");
  } catch (const Error&) {
    return false;
  }
  return ends;
}

}  // namespace mlv::sql
