#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "sql/expression.h"
#include "sql/lexer.h"

namespace mlv::sql {

/// The tokens of one statement, and a place among them that only moves forward.
class TokenStream {
 public:
  /// Reads from `offset`, past empty statements, to the next semicolon or the end of the text.
  TokenStream(std::string_view text, size_t offset);

  /// Where the following statement starts.
  size_t next_offset() const { return tokens_.back().end(); }

  /// Past the last token there is always one of kind kEnd.
  const Token& Peek(size_t ahead = 0) const;
  const Token& Take();
  bool AtEnd() const { return Peek().kind == TokenKind::kEnd; }
  bool At(std::string_view spelling) const { return Peek().Is(spelling); }
  bool At(std::initializer_list<std::string_view> sequence) const;
  bool Accept(std::string_view spelling) { return Accept({spelling}); }
  /// Takes the whole sequence or nothing.
  bool Accept(std::initializer_list<std::string_view> sequence);
  bool AcceptAny(std::initializer_list<std::string_view> spellings);
  void Expect(std::string_view spelling);

  /// How far ahead the token after the `(` at `ahead` and its `)` is. Looking there spares the parser backtracking.
  size_t AfterParentheses(size_t ahead) const;

  size_t offset() const { return Peek().offset; }
  /// From `start` to the end of the last token taken.
  Position Since(size_t start) const;
  std::string_view TextSince(size_t start) const { return text_.substr(start, Since(start).length); }

  /// `what` names the thing for an error, such as "a column name".
  ast::Identifier TakeName(std::string_view what);
  ast::QualifiedName TakeQualifiedName(std::string_view what);
  /// One name, or the parts of the name in `IDENTIFIER('a.b')`.
  std::vector<std::string> TakeNameParts(std::string_view what);
  /// The number of the question mark that comes next, from 1.
  size_t TakeQuestionMark();
  /// Names in parentheses.
  std::vector<ast::Identifier> TakeColumnNames();
  /// Adjacent strings are one.
  std::string TakeString(std::string_view what);
  int64_t TakeInteger(std::string_view what);

  /// One or more items with commas between them.
  template <typename Parse>
  auto List(const Parse& parse) {
    std::vector<std::invoke_result_t<const Parse&, TokenStream&>> items;
    items.push_back(parse(*this));
    while (Accept(",")) items.push_back(parse(*this));
    return items;
  }

  template <typename Parse>
  auto ListInParentheses(const Parse& parse) {
    Expect("(");
    auto items = List(parse);
    Expect(")");
    return items;
  }

  /// Says that `expected` should stand where the next token does.
  [[noreturn]] void Fail(std::string_view expected, std::string hint = {}) const;
  /// Refuses `feature` by name if the sequence comes next.
  void Refuse(std::initializer_list<std::string_view> sequence, std::string_view feature) const;

 private:
  friend class Nesting;

  bool AtIdentifierClause() const { return At({"IDENTIFIER", "("}) && Peek(2).kind == TokenKind::kString; }
  std::vector<std::string> TakeIdentifierClause();
  void MatchParentheses();
  std::string HintForSlip() const;

  std::string_view text_;
  std::vector<Token> tokens_;
  std::vector<size_t> closers_;  // For each `(`, the index of its `)`, or of the end.
  size_t index_ = 0;
  size_t question_marks_ = 0;
  size_t depth_ = 0;
  size_t height_ = 0;  // Of the tallest tree made within the innermost Nesting.
};

/// Held by each rule that can recurse, to enforce kMaxNesting and kMaxTreeHeight.
class Nesting {
 public:
  explicit Nesting(TokenStream& tokens);
  ~Nesting();
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;

  /// Records that a loop has put a new node on top of what was parsed so far.
  static void Grow(TokenStream& tokens);

 private:
  TokenStream& tokens_;
  size_t outer_height_;
};

}  // namespace mlv::sql
