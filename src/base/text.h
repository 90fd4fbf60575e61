#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mlv {

/// Case folding for keywords and names. Letters outside ASCII fold too.
std::string ToLower(std::string_view text);
std::string ToUpper(std::string_view text);
bool EqualsIgnoreCase(std::string_view left, std::string_view right);

/// Removes spaces and ASCII control characters from both ends.
std::string_view Trim(std::string_view text);
std::vector<std::string_view> Split(std::string_view text, char separator);

bool IsAscii(std::string_view text);
inline bool IsDigit(char character) { return character >= '0' && character <= '9'; }
inline bool IsUtf8Continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }
size_t CountCharacters(std::string_view utf8);
void AppendUtf8(std::string& text, char32_t code_point);
/// Replaces each malformed sequence with U+FFFD.
std::string ToValidUtf8(std::string_view bytes);

/// Puts a name in backticks, which is how messages show it and is also valid Spark SQL.
std::string Quote(std::string_view name);
/// Like Quote, but leaves a plain identifier unquoted.
std::string QuoteIfNeeded(std::string_view name);
/// Quotes each name and joins them with commas: "`a`, `b`".
std::string QuoteAll(std::span<const std::string> names);
/// Returns `text` as a Spark SQL string literal.
std::string QuoteString(std::string_view text);

/// Formats a number with thousands separators, such as "1,851".
std::string WithThousands(long long number);
/// Formats a count with a noun in the singular or plural, such as "1 row" or "1,851 rows".
std::string Counted(long long number, std::string_view noun);

/// Returns the hint "Did you mean `x`?" with the candidates nearest to `name`, or "" if none is near.
std::string SuggestNames(std::string_view name, std::span<const std::string> candidates);

}  // namespace mlv
