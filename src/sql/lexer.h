#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "base/error.h"

namespace mlv::sql {

enum class TokenKind : uint8_t { kEnd, kWord, kQuotedName, kString, kNumber, kSymbol };

/// Keywords are words like any other, since Spark lets nearly all of them be names.
struct Token {
  TokenKind kind = TokenKind::kEnd;
  std::string_view text;  // As written, quotes included.
  size_t offset = 0;

  /// Whether this is a symbol, or a keyword in any letter case. `spelling` is in upper case.
  bool Is(std::string_view spelling) const;
  bool IsAny(std::initializer_list<std::string_view> spellings) const;
  bool IsName() const { return kind == TokenKind::kWord || kind == TokenKind::kQuotedName; }
  size_t end() const { return offset + text.size(); }
  Position position() const { return {offset, text.size()}; }
};

/// Splits text into tokens, passing over blanks, comments and hints. A character that means nothing in SQL is a symbol,
/// for the parser to refuse. `>>` comes as two tokens, because it may close two types. The
/// mark between two cells of a Databricks notebook comes as a semicolon.
class Lexer {
 public:
  Lexer(std::string_view text, size_t offset) : text_(text), offset_(offset) {}

  /// Throws kSyntax for a quote or comment that is never closed.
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

/// The text that a string token stands for, or the name that a word or quoted name does.
std::string Unquote(const Token& token);

[[noreturn]] void ThrowSyntax(std::string message, Position position, std::string hint = {});

}  // namespace mlv::sql
