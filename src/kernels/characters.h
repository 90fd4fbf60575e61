#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/text.h"

// Steps through valid UTF-8, one code point at a time.
namespace mlv::kernels {

/// The first `count` characters, or all if there are fewer.
inline std::string_view FirstCharacters(std::string_view text, int64_t count) {
  size_t end = 0;
  for (; count > 0 && end < text.size(); --count) {
    ++end;
    while (end < text.size() && IsUtf8Continuation(text[end])) ++end;
  }
  return text.substr(0, end);
}

/// The last `count` characters, or all if there are fewer.
inline std::string_view LastCharacters(std::string_view text, int64_t count) {
  size_t start = text.size();
  for (; count > 0 && start > 0; --count) {
    --start;
    while (start > 0 && IsUtf8Continuation(text[start])) --start;
  }
  return text.substr(start);
}

/// Removes the first character and gives it.
inline std::string_view ConsumeCharacter(std::string_view& text) {
  const std::string_view character = FirstCharacters(text, 1);
  text.remove_prefix(character.size());
  return character;
}

/// Removes the first character and returns its code point. The text must not be empty.
inline char32_t ConsumeCodePoint(std::string_view& text) {
  const std::string_view bytes = ConsumeCharacter(text);
  char32_t code_point = static_cast<unsigned char>(bytes[0]);
  if (bytes.size() > 1) code_point &= 0x7FU >> bytes.size();
  for (const char byte : bytes.substr(1)) code_point = (code_point << 6U) | (static_cast<unsigned char>(byte) & 0x3FU);
  return code_point;
}

inline std::u32string ToCodePoints(std::string_view text) {
  std::u32string code_points;
  while (!text.empty()) code_points += ConsumeCodePoint(text);
  return code_points;
}

/// Replaces each character that Java takes as a decimal digit, in any script, by its ASCII digit.
std::string WithAsciiDigits(std::string_view text);

inline bool IsAsciiLetter(char32_t letter) { return (letter | 0x20U) >= 'a' && (letter | 0x20U) <= 'z'; }

/// The value of a digit in a base up to 36, or 36 for any other character.
inline int DigitValue(char digit) {
  if (IsDigit(digit)) return digit - '0';
  return IsAsciiLetter(digit) ? (digit | 0x20) - 'a' + 10 : 36;
}

}  // namespace mlv::kernels
