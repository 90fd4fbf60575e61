#include <charconv>
#include <optional>

#include "base/text.h"
#include "sql/lexer.h"

namespace mlv::sql {
namespace {

std::optional<char32_t> ReadCodeDigits(std::string_view text, size_t count, int base) {
  if (text.size() < count) return std::nullopt;
  uint32_t code = 0;
  const char* end = std::to_address(text.begin()) + count;
  const auto result = std::from_chars(std::to_address(text.begin()), end, code, base);
  if (result.ec != std::errc{} || result.ptr != end) return std::nullopt;
  return code;
}

// Appends the code point, or a question mark if it is no character, as Java does for half of a surrogate pair.
void AppendCodePoint(std::string& text, char32_t code) {
  const bool is_character = code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
  AppendUtf8(text, is_character ? code : U'?');
}

// Appends the character of a \u, \U or octal escape. `escape` starts after the backslash. Returns the number of bytes
// read, or 0 if the escape is of another kind.
size_t AppendNumericEscape(std::string& text, std::string_view escape) {
  if (const auto code = ReadCodeDigits(escape.substr(1), 4, 16); code && escape[0] == 'u') {
    const std::string_view rest = escape.substr(5);
    const char32_t low = rest.starts_with("\\u") ? ReadCodeDigits(rest.substr(2), 4, 16).value_or(0) : 0;
    const bool is_pair = *code >= 0xD800 && *code < 0xDC00 && low >= 0xDC00 && low <= 0xDFFF;
    AppendCodePoint(text, is_pair ? 0x10000 + ((*code - 0xD800) << 10U) + (low - 0xDC00) : *code);
    return is_pair ? 11 : 5;
  }
  if (const auto code = ReadCodeDigits(escape.substr(1), 8, 16); code && escape[0] == 'U') {
    AppendCodePoint(text, *code);
    return 9;
  }
  if (const auto code = ReadCodeDigits(escape, 3, 8); code && *code < 0x80) {
    AppendCodePoint(text, *code);
    return 3;
  }
  return 0;
}

size_t AppendEscape(std::string& text, std::string_view escape) {
  if (const size_t used = AppendNumericEscape(text, escape); used > 0) return used;
  constexpr std::string_view kLetters = "0bnrtZ";
  constexpr std::string_view kMeanings("\0\b\n\r\t\x1A", kLetters.size());
  const size_t index = kLetters.find(escape[0]);
  // \% and \_ keep their backslash, so that they can escape the wildcards of LIKE.
  if (escape[0] == '%' || escape[0] == '_') text += '\\';
  text += index == std::string_view::npos ? escape[0] : kMeanings[index];
  return 1;
}

}  // namespace

std::string Unquote(const Token& token) {
  if (token.kind != TokenKind::kString && token.kind != TokenKind::kQuotedName) return std::string(token.text);
  const char quote = token.text.back();
  const bool raw = token.text.front() != quote;
  if (raw) return std::string(token.text.substr(2, token.text.size() - 3));
  const std::string_view body = token.text.substr(1, token.text.size() - 2);
  std::string text;
  for (size_t i = 0; i < body.size(); ++i) {
    if (body[i] == '\\' && quote != '`') {
      i += AppendEscape(text, body.substr(i + 1));
    } else {
      text += body[i];
      if (body[i] == quote) ++i;
    }
  }
  return text;
}

}  // namespace mlv::sql
