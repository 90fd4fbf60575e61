#include "sql/lexer.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error_code.h"
#include "base/text.h"

namespace mlv::sql {
namespace {

constexpr char AsciiUpper(char character) {
  return character >= 'a' && character <= 'z' ? static_cast<char>(character - 'a' + 'A') : character;
}

constexpr bool IsAsciiByte(char byte) { return static_cast<unsigned char>(byte) < 0x80U; }

// The spaces outside ASCII that Spark accepts, and the byte order mark.
constexpr auto kWideBlanks = std::to_array<std::string_view>(
    {"\u00A0", "\u1680", "\u2000", "\u2001", "\u2002", "\u2003", "\u2004", "\u2005", "\u2006", "\u2007", "\u2008",
     "\u2009", "\u200A", "\u2028", "\u202F", "\u205F", "\u3000", "\uFEFF"});

constexpr auto kLongSymbols = std::to_array<std::string_view>(
    {"<=>", "<=", "<>", "<<", ">=", "==", "!=", "!<", "!>", "||", "|>", "::", "->", "=>"});

// This comment separates the cells of a Databricks notebook. The last statement of a cell needs no semicolon.
constexpr std::string_view kCellMark = "-- COMMAND ----------";

}  // namespace

bool Token::Is(std::string_view spelling) const {
  if (text.size() != spelling.size()) return false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (AsciiUpper(text[i]) != spelling[i]) return false;
  }
  return true;
}

bool Token::IsAny(std::initializer_list<std::string_view> spellings) const {
  return std::ranges::any_of(spellings, [this](std::string_view spelling) { return Is(spelling); });
}

Token Lexer::Next() {
  SkipBlanksAndComments();
  if (offset_ >= text_.size()) return Take(TokenKind::kEnd, offset_);
  const char first = At(offset_);
  const char second = At(offset_ + 1);
  if (first == '-' && second == '-') {
    offset_ = std::min(text_.find_first_not_of('-', offset_ + kCellMark.size()), text_.size());
    return {.kind = TokenKind::kSymbol, .text = ";", .offset = offset_ - 1};
  }
  if (first == '`') return Take(TokenKind::kQuotedName, EndOfQuoted(offset_, false));
  if (first == '\'' || first == '"') return Take(TokenKind::kString, EndOfQuoted(offset_, false));
  if (AsciiUpper(first) == 'R' && (second == '\'' || second == '"')) {
    return Take(TokenKind::kString, EndOfQuoted(offset_ + 1, true));
  }
  if (const size_t end = EndOfNumber(); end > offset_) return Take(TokenKind::kNumber, end);
  if (IsWordByte(offset_)) return Take(TokenKind::kWord, EndOfWord(offset_));
  return Take(TokenKind::kSymbol, EndOfSymbol());
}

size_t Lexer::BlankLength(size_t offset) const {
  const char first = At(offset);
  if (IsAsciiByte(first)) return first == ' ' || (first >= '\t' && first <= '\r') ? 1 : 0;
  for (const std::string_view blank : kWideBlanks) {
    if (text_.substr(offset).starts_with(blank)) return blank.size();
  }
  return 0;
}

bool Lexer::IsWordByte(size_t offset) const {
  const char byte = AsciiUpper(At(offset));
  if (IsAsciiByte(byte)) return (byte >= 'A' && byte <= 'Z') || IsDigit(byte) || byte == '_';
  // U+2000 to U+2FFF hold punctuation and signs, such as the curved quotes and dashes of pasted text.
  return byte != '\xE2' && BlankLength(offset) == 0;
}

void Lexer::SkipBlanksAndComments() {
  while (true) {
    if (const size_t length = BlankLength(offset_); length > 0) {
      offset_ += length;
    } else if (At(offset_) == '-' && At(offset_ + 1) == '-') {
      if (text_.substr(offset_).starts_with(kCellMark)) return;
      SkipLineComment();
    } else if (At(offset_) == '/' && At(offset_ + 1) == '*') {
      SkipBlockComment();
    } else {
      return;
    }
  }
}

void Lexer::SkipLineComment() {
  while (offset_ < text_.size() && At(offset_) != '\n' && At(offset_) != '\r') {
    // As in Spark, a final backslash carries the comment on to the next line.
    offset_ += At(offset_) == '\\' && At(offset_ + 1) == '\n' ? 2 : 1;
  }
}

void Lexer::SkipBlockComment() {
  const size_t start = offset_;
  offset_ += 2;
  for (size_t depth = 1; depth > 0;) {
    if (offset_ >= text_.size()) {
      ThrowSyntax("this comment is never closed", {start, 2}, "Comments nest: each /* needs a */ of its own.");
    }
    if (At(offset_) == '*' && At(offset_ + 1) == '/') {
      --depth;
      offset_ += 2;
    } else if (At(offset_) == '/' && At(offset_ + 1) == '*' && At(offset_ + 2) != '+') {
      ++depth;
      offset_ += 2;
    } else {
      ++offset_;
    }
  }
}

size_t Lexer::EndOfQuoted(size_t quote_offset, bool raw) const {
  const char quote = At(quote_offset);
  const bool has_escapes = !raw && quote != '`';
  for (size_t i = quote_offset + 1; i < text_.size(); ++i) {
    const bool doubled = !raw && text_[i] == quote && At(i + 1) == quote;
    if (doubled || (has_escapes && text_[i] == '\\')) {
      ++i;
    } else if (text_[i] == quote) {
      return i + 1;
    }
  }
  std::string hint = std::string("Add the closing ") + quote + ".";
  if (has_escapes) hint += R"( Inside a string, write a quote as \' and a backslash as \\.)";
  ThrowSyntax(quote == '`' ? "this quoted name is never closed" : "this string is never closed", {quote_offset, 1},
              std::move(hint));
}

size_t Lexer::EndOfWord(size_t offset) const {
  while (IsWordByte(offset)) ++offset;
  return offset;
}

size_t Lexer::EndOfDigits(size_t offset) const {
  while (IsDigit(At(offset))) ++offset;
  return offset;
}

// A name may begin with digits, so `1st` is a word and the `.2b` of `a.2b` is no number.
size_t Lexer::EndOfNumber() const {
  const size_t whole_end = EndOfDigits(offset_);
  size_t end = whole_end;
  if (At(end) == '.' && (end > offset_ || IsDigit(At(end + 1)))) end = EndOfDigits(end + 1);
  if (end == offset_) return offset_;
  if (AsciiUpper(At(end)) == 'E') {
    const size_t digits = end + (At(end + 1) == '+' || At(end + 1) == '-' ? 2 : 1);
    if (IsDigit(At(digits))) end = EndOfDigits(digits);
  }
  const Token suffix{TokenKind::kWord, text_.substr(end, EndOfWord(end) - end), end};
  if (suffix.IsAny({"", "D", "F", "BD"})) return suffix.end();
  if (end == whole_end) return suffix.IsAny({"L", "S", "Y"}) ? suffix.end() : offset_;
  return At(whole_end) == '.' ? whole_end : offset_;
}

size_t Lexer::EndOfSymbol() const {
  const char second = At(offset_ + 1);
  if (std::string_view("=<>|:").find(second) != std::string_view::npos) {
    for (const std::string_view symbol : kLongSymbols) {
      if (text_.substr(offset_).starts_with(symbol)) return offset_ + symbol.size();
    }
  }
  size_t end = offset_ + 1;
  while (IsUtf8Continuation(At(end))) ++end;
  return end;
}

Token Lexer::Take(TokenKind kind, size_t end) {
  const Token token{kind, text_.substr(offset_, end - offset_), offset_};
  offset_ = end;
  return token;
}

void ThrowSyntax(std::string message, Position position, std::string hint) {
  throw Error(
      {.code = ErrorCode::kSyntax, .message = std::move(message), .position = position, .hint = std::move(hint)});
}

}  // namespace mlv::sql
