#include "exchange/notebook/python_text.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <string>

#include "base/text.h"

namespace mlv::exchange {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

std::string_view OpeningQuote(std::string_view text) {
  return text.substr(0, text.starts_with("'''") || text.starts_with(R"(""")") ? 3 : 1);
}

/// Returns the length of the string literal that `text` starts with, or kNowhere if it is never closed. Even in a raw
/// string, a backslash keeps the next character from ending it.
size_t LengthOfPythonString(std::string_view text) {
  const std::string_view quote = OpeningQuote(text);
  for (size_t index = quote.size(); index < text.size(); index += text[index] == '\\' ? 2 : 1) {
    if (text.substr(index).starts_with(quote)) return index + quote.size();
    if (text[index] == '\n' && quote.size() == 1) break;
  }
  return kNowhere;
}

std::optional<PythonToken> ReadPythonToken(std::string_view code, size_t offset, bool starts_line) {
  const std::string_view rest = code.substr(offset);
  if (starts_line && (rest[0] == '%' || rest[0] == '!')) return PythonToken{rest.substr(0, rest.find('\n')), offset};
  const size_t word = std::ranges::find_if_not(rest, IsPythonWordByte) - rest.begin();
  const bool is_prefix = word <= 2 && rest.substr(0, word).find_first_not_of("bfrtuBFRTU") == kNowhere;
  if (!is_prefix || word == rest.size() || (rest[word] != '"' && rest[word] != '\''))
    return PythonToken{rest.substr(0, std::max<size_t>(word, 1)), offset};
  const size_t length = LengthOfPythonString(rest.substr(word));
  if (length == kNowhere) return std::nullopt;
  return PythonToken{rest.substr(0, word + length), offset, true};
}

int BracketStep(std::string_view token) {
  if (token == "(" || token == "[" || token == "{") return 1;
  return token == ")" || token == "]" || token == "}" ? -1 : 0;
}

struct PythonEscape {
  std::string text;
  /// The length of the escape as written, without the backslash.
  size_t length = 0;
};

std::optional<PythonEscape> EscapeOfCodePoint(uint32_t code, size_t length) {
  if (code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) return std::nullopt;
  PythonEscape escape{.length = length};
  AppendUtf8(escape.text, code);
  return escape;
}

std::optional<PythonEscape> ReadNamedEscape(std::string_view text) {
  const size_t close = text.find('}');
  if (!text.starts_with("N{") || close == kNowhere) return std::nullopt;
  UErrorCode status = U_ZERO_ERROR;
  const UChar32 code = u_charFromName(U_UNICODE_CHAR_NAME, std::string(text.substr(2, close - 2)).c_str(), &status);
  return status == U_ZERO_ERROR ? EscapeOfCodePoint(code, close + 1) : std::nullopt;
}

/// `text` starts after the backslash.
std::optional<PythonEscape> ReadPythonEscape(std::string_view text) {
  constexpr std::string_view kLetters = "\\'\"abfnrtv";
  constexpr std::string_view kMeanings = "\\'\"\a\b\f\n\r\t\v";
  if (const size_t index = kLetters.find(text[0]); index != kNowhere) return PythonEscape{{kMeanings[index]}, 1};
  if (text[0] == '\n') return PythonEscape{"", 1};
  if (text[0] == 'N') return ReadNamedEscape(text);
  uint32_t code = 0;
  const auto read_digits = [&](std::string_view digits, int base) -> size_t {
    const char* first = std::to_address(digits.begin());
    return std::from_chars(first, first + digits.size(), code, base).ptr - first;
  };
  if (const size_t kind = std::string_view("xuU").find(text[0]); kind != kNowhere) {
    const size_t count = size_t{2} << kind;
    return read_digits(text.substr(1, count), 16) == count ? EscapeOfCodePoint(code, count + 1) : std::nullopt;
  }
  const size_t count = read_digits(text.substr(0, 3), 8);
  return count > 0 ? EscapeOfCodePoint(code, count) : PythonEscape{"\\", 0};
}

}  // namespace

bool IsPythonWordByte(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_' || !IsAscii({&byte, 1});
}

std::optional<std::vector<PythonLine>> SplitPython(std::string_view code) {
  std::vector<PythonLine> lines;
  int depth = 0;
  bool starts_line = true;
  for (size_t offset = 0; offset < code.size();) {
    if (code[offset] == '#') {
      offset = code.find('\n', offset);
    } else if (code.substr(offset).starts_with("\\\n")) {
      offset += 2;
    } else if (static_cast<unsigned char>(code[offset]) <= ' ') {
      starts_line = starts_line || (code[offset] == '\n' && depth == 0);
      ++offset;
    } else {
      const std::optional<PythonToken> token = ReadPythonToken(code, offset, starts_line);
      if (!token) return std::nullopt;
      if (starts_line) lines.push_back({.indent = offset - (code.rfind('\n', offset) + 1)});
      starts_line = false;
      lines.back().tokens.push_back(*token);
      depth += BracketStep(token->text);
      offset += token->text.size();
    }
  }
  if (depth != 0) return std::nullopt;
  return lines;
}

std::optional<Excerpt> ValueOfPythonString(const Excerpt& code, const PythonToken& token) {
  const std::string prefix = ToLower(token.text.substr(0, token.text.find_first_of("'\"")));
  if (prefix.find_first_of("bt") != kNowhere) return std::nullopt;
  const size_t quote = OpeningQuote(token.text.substr(prefix.size())).size();
  const size_t end = token.offset + token.text.size() - quote;
  size_t offset = token.offset + prefix.size() + quote;
  Excerpt value = code.Part(offset, 0);
  while (offset < end) {
    const std::string_view rest = std::string_view(code.text()).substr(offset, end - offset);
    std::optional<PythonEscape> piece = PythonEscape{{rest[0]}, 0};
    if (rest[0] == '\\' && prefix.find('r') == kNowhere) {
      piece = ReadPythonEscape(rest.substr(1));
    } else if ((rest[0] == '{' || rest[0] == '}') && prefix.find('f') != kNowhere) {
      if (!rest.substr(1).starts_with(rest[0])) return std::nullopt;
      piece->length = 1;
    }
    if (!piece) return std::nullopt;
    value.AppendFor(piece->text, code, offset);
    offset += piece->length + 1;
  }
  return value;
}

}  // namespace mlv::exchange
