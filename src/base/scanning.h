#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/text.h"

// Steps for reading small formats from left to right. Each removes what it has read from the front of `text`.
namespace mlv {

// Forced inline, so that a constant prefix compiles to a comparison and not a call.
[[gnu::always_inline]] inline bool ConsumePrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Reads an optional sign, and says whether it was a minus.
inline bool ConsumeSign(std::string_view& text) { return !ConsumePrefix(text, "+") && ConsumePrefix(text, "-"); }

inline std::string_view ConsumeDigits(std::string_view& text, size_t most = std::string_view::npos) {
  size_t count = 0;
  while (count < text.size() && count < most && IsDigit(text[count])) ++count;
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

/// Reads `fewest` to `most` digits, where `most` is at most 18.
inline std::optional<int64_t> ConsumeNumber(std::string_view& text, size_t fewest, size_t most) {
  const std::string_view digits = ConsumeDigits(text, most);
  if (digits.size() < fewest) return std::nullopt;
  int64_t number = 0;
  for (const char digit : digits) number = (number * 10) + (digit - '0');
  return number;
}

/// Reads the digits after a second's point as microseconds, dropping finer ones.
inline int ConsumeMicros(std::string_view& text) {
  const std::string_view digits = ConsumeDigits(text);
  int micros = 0;
  for (size_t index = 0; index < 6; ++index) micros = (micros * 10) + (index < digits.size() ? digits[index] - '0' : 0);
  return micros;
}

}  // namespace mlv
