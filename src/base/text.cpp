#include "base/text.h"

#include <fmt/format.h>
#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace mlv {
namespace {

char LowerAscii(char letter) { return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + 32) : letter; }
char UpperAscii(char letter) { return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 32) : letter; }

icu::StringPiece AsPiece(std::string_view text) { return {text.data(), static_cast<int32_t>(text.size())}; }

using UnicodeCaseMap = void (*)(const char*, uint32_t, icu::StringPiece, icu::ByteSink&, icu::Edits*, UErrorCode&);

std::string MapCase(std::string_view text, char (*map_ascii)(char), UnicodeCaseMap map_unicode) {
  std::string result;
  if (IsAscii(text)) {
    result.resize(text.size());
    std::ranges::transform(text, result.begin(), map_ascii);
    return result;
  }
  icu::StringByteSink<std::string> sink(&result);
  UErrorCode status = U_ZERO_ERROR;
  map_unicode("", 0, AsPiece(text), sink, nullptr, status);
  return result;
}

/// Counts the insertions, deletions, replacements and swaps of neighbours that turn one text into the other.
size_t EditDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> older(to.size() + 1);
  std::vector<size_t> previous(to.size() + 1);
  std::vector<size_t> current(to.size() + 1);
  std::iota(current.begin(), current.end(), size_t{0});
  for (size_t i = 1; i <= from.size(); ++i) {
    std::swap(older, previous);
    std::swap(previous, current);
    current[0] = i;
    for (size_t j = 1; j <= to.size(); ++j) {
      const size_t replacement = previous[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      current[j] = std::min({previous[j] + 1, current[j - 1] + 1, replacement});
      const bool swapped = i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1];
      if (swapped) current[j] = std::min(current[j], older[j - 2] + 1);
    }
  }
  return current.back();
}

}  // namespace

std::string ToLower(std::string_view text) { return MapCase(text, LowerAscii, icu::CaseMap::utf8ToLower); }
std::string ToUpper(std::string_view text) { return MapCase(text, UpperAscii, icu::CaseMap::utf8ToUpper); }

bool EqualsIgnoreCase(std::string_view left, std::string_view right) {
  if (std::ranges::equal(left, right, {}, LowerAscii, LowerAscii)) return true;
  return !IsAscii(left) && !IsAscii(right) && ToLower(left) == ToLower(right);
}

std::string_view Trim(std::string_view text) {
  const auto is_blank = [](char byte) { return static_cast<unsigned char>(byte) <= ' ' || byte == '\x7f'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> Split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

bool IsAscii(std::string_view text) {
  unsigned char bits = 0;
  for (const char byte : text) bits |= static_cast<unsigned char>(byte);
  return bits < 0x80;
}

size_t CountCharacters(std::string_view utf8) {
  return utf8.size() - static_cast<size_t>(std::ranges::count_if(utf8, IsUtf8Continuation));
}

void AppendUtf8(std::string& text, char32_t code_point) {
  icu::UnicodeString(static_cast<UChar32>(code_point)).toUTF8String(text);
}

std::string ToValidUtf8(std::string_view bytes) {
  if (IsAscii(bytes)) return std::string(bytes);
  std::string text;
  return icu::UnicodeString::fromUTF8(AsPiece(bytes)).toUTF8String(text);
}

std::string Quote(std::string_view name) {
  std::string quoted = "`";
  for (const char character : name) quoted.append(character == '`' ? 2 : 1, character);
  return quoted + "`";
}

std::string QuoteIfNeeded(std::string_view name) {
  const auto is_word_character = [](char character) {
    return character == '_' || IsDigit(character) || LowerAscii(character) != UpperAscii(character);
  };
  const bool is_plain = !name.empty() && !IsDigit(name.front()) && std::ranges::all_of(name, is_word_character);
  return is_plain ? std::string(name) : Quote(name);
}

std::string QuoteAll(std::span<const std::string> names) {
  std::string list;
  for (const std::string& name : names) list += (list.empty() ? "" : ", ") + Quote(name);
  return list;
}

std::string QuoteString(std::string_view text) {
  std::string quoted = "'";
  for (const char character : text) {
    if (character == '\'' || character == '\\') quoted += '\\';
    quoted += character;
  }
  return quoted + "'";
}

std::string WithThousands(long long number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string Counted(long long number, std::string_view noun) {
  return fmt::format("{} {}{}", WithThousands(number), noun, number == 1 ? "" : "s");
}

std::string SuggestNames(std::string_view name, std::span<const std::string> candidates) {
  constexpr size_t kLongestName = 256;
  constexpr size_t kMostSuggestions = 3;
  const std::string wanted = ToLower(name.substr(0, kLongestName));
  const size_t limit = std::max<size_t>(1, (wanted.size() + 1) / 2);
  size_t best = limit;
  std::vector<std::string> nearest;
  for (const std::string& candidate : candidates) {
    const std::string folded = ToLower(std::string_view(candidate).substr(0, kLongestName));
    size_t distance = EditDistance(wanted, folded);
    if (wanted.size() > 2 && folded.find(wanted) != std::string::npos) distance = std::min(distance, limit);
    if (distance > best || std::ranges::find(nearest, candidate) != nearest.end()) continue;
    if (distance < best) nearest.clear();
    best = distance;
    if (nearest.size() < kMostSuggestions) nearest.push_back(candidate);
  }
  if (nearest.empty()) return "";
  return fmt::format("Did you mean {}{}?", nearest.size() > 1 ? "one of " : "", QuoteAll(nearest));
}

}  // namespace mlv
