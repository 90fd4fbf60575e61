#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "base/error.h"

namespace mlv::sql {

enum class TokenKind : uint8_t { kEnd, kWord, kQuotedName, kString, kNumber, kSymbol };

/// One token of SQL text. A keyword has the kind kWord like any name, since Spark lets nearly every keyword be a name.
struct Token {
  TokenKind kind = TokenKind::kEnd;
  std::string_view text;  // As written, quotes included.
  size_t offset = 0;

  /// Whether the token is this symbol, or this keyword in any letter case. `spelling` must be in upper case.
  bool Is(std::string_view spelling) const;
  bool IsAny(std::initializer_list<std::string_view> spellings) const;
  bool IsName() const { return kind == TokenKind::kWord || kind == TokenKind::kQuotedName; }
  size_t end() const { return offset + text.size(); }
  Position position() const { return {offset, text.size()}; }
};

/// Splits text into tokens, skipping white space, comments and hints. A character that means nothing in SQL becomes a
/// symbol, for the parser to refuse. `>>` is two tokens, because it may close two nested types. The separator between
/// two cells of a Databricks notebook becomes a semicolon.
class Lexer {
 public:
  Lexer(std::string_view text, size_t offset) : text_(text), offset_(offset) {}

  /// Returns the next token, or a kEnd token after the last. Throws kSyntax for an unclosed quote or comment.
  Token Next();

 private:
  char At(size_t offset) const { return offset < text_.size() ? text_[offset] : '\0'; }
  size_t BlankLength(size_t offset) const;
  bool IsWordByte(size_t offset) const;
  void SkipBlanksAndComments();
  void SkipLineComment();
  void SkipBlockComment();
  size_t EndOfQuoted(size_t quote_offset, bool raw) const;
  size_t EndOfWord(size_t offset) const;
  size_t EndOfDigits(size_t offset) const;
  size_t EndOfNumber() const;
  size_t EndOfSymbol() const;
  Token Take(TokenKind kind, size_t end);

  std::string_view text_;
  size_t offset_;
};

/// Returns a string's value or a quoted name without its quotes and escapes. Any other token is returned as written.
std::string Unquote(const Token& token);

[[noreturn]] void ThrowSyntax(std::string message, Position position, std::string hint = {});

}  // namespace mlv::sql
