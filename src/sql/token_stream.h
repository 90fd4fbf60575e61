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

/// The tokens of one statement, with a cursor that only moves forward. At... tests the next tokens, Accept... takes
/// them if they match, and Expect and Take... throw kSyntax if they do not. Keywords are given in upper case.
class TokenStream {
 public:
  /// Reads from `offset`, past empty statements, to the next semicolon or the end of the text.
  TokenStream(std::string_view text, size_t offset);

  /// The offset at which the following statement starts.
  size_t next_offset() const { return tokens_.back().end(); }

  /// Returns the token that is `ahead` places after the cursor, or a kEnd token if there are not so many.
  const Token& Peek(size_t ahead = 0) const;
  const Token& Take();
  bool AtEnd() const { return Peek().kind == TokenKind::kEnd; }
  bool At(std::string_view spelling) const { return Peek().Is(spelling); }
  bool At(std::initializer_list<std::string_view> sequence) const;
  bool Accept(std::string_view spelling) { return Accept({spelling}); }
  /// Takes the whole sequence if it comes next, and otherwise takes nothing.
  bool Accept(std::initializer_list<std::string_view> sequence);
  bool AcceptAny(std::initializer_list<std::string_view> spellings);
  void Expect(std::string_view spelling);

  /// Given a `(` at `ahead`, returns the look-ahead distance of the token after its `)`. This saves backtracking.
  size_t AfterParentheses(size_t ahead) const;

  size_t offset() const { return Peek().offset; }
  /// Returns the range from the offset `start` to the end of the last token taken.
  Position Since(size_t start) const;
  std::string_view TextSince(size_t start) const { return text_.substr(start, Since(start).length); }

  /// Takes a one-part name. Here and below, `what` says in an error what was expected, such as "a column name".
  ast::Identifier TakeName(std::string_view what);
  ast::QualifiedName TakeQualifiedName(std::string_view what);
  /// Takes one name, or `IDENTIFIER('a.b')`, whose string may have several parts.
  std::vector<std::string> TakeNameParts(std::string_view what);
  /// Takes a `?`, and returns its number among the statement's question marks, from 1.
  size_t TakeQuestionMark();
  /// Takes a list of column names in parentheses.
  std::vector<ast::Identifier> TakeColumnNames();
  /// Takes a string literal and returns its value. Adjacent literals are concatenated.
  std::string TakeString(std::string_view what);
  int64_t TakeInteger(std::string_view what);

  /// Reads one or more items that are separated by commas, calling `parse` for each.
  template <typename Parse>
  auto List(const Parse& parse) {
    std::vector<std::invoke_result_t<const Parse&, TokenStream&>> items;
    items.push_back(parse(*this));
    while (Accept(",")) items.push_back(parse(*this));
    return items;
  }

  template <typename Parse>
  auto InParentheses(const Parse& parse) {
    Expect("(");
    auto item = parse(*this);
    Expect(")");
    return item;
  }

  template <typename Parse>
  auto ListInParentheses(const Parse& parse) {
    return InParentheses([&](TokenStream& tokens) { return tokens.List(parse); });
  }

  template <typename Parse>
  auto ListInOptionalParentheses(const Parse& parse) {
    return At("(") ? ListInParentheses(parse) : List(parse);
  }

  /// Throws a syntax error at the next token, saying that `expected` should stand there.
  [[noreturn]] void Fail(std::string_view expected, std::string hint = {}) const;
  /// Throws kUnsupported, naming `feature`, if the sequence comes next.
  void Refuse(std::initializer_list<std::string_view> sequence, std::string_view feature) const;

 private:
  friend class Nesting;

  bool AtIdentifierClause() const { return At({"IDENTIFIER", "("}) && Peek(2).kind == TokenKind::kString; }
  std::vector<std::string> TakeIdentifierClause();
  void MatchParentheses();
  std::string HintForCommonMistake() const;

  std::string_view text_;
  std::vector<Token> tokens_;
  std::vector<size_t> closers_;  // For each `(`, the index of the matching `)`, or of the kEnd token if there is none.
  size_t index_ = 0;
  size_t question_marks_ = 0;
  size_t depth_ = 0;
  size_t height_ = 0;  // The height of the tallest tree made so far within the innermost Nesting.
};

inline ast::Identifier ReadColumnName(TokenStream& tokens) { return tokens.TakeName("a column name"); }
/// Reads a column's name that may have a qualifier before it, or the fields of a struct after it.
inline ast::QualifiedName ReadColumnPath(TokenStream& tokens) { return tokens.TakeQualifiedName("a column name"); }

/// A scope guard that enforces kMaxNesting and kMaxTreeHeight. Each grammar rule that can recurse holds one.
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
