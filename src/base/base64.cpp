#include "base/base64.h"

#include <algorithm>
#include <cstdint>

namespace mlv {
namespace {

constexpr std::string_view kBase64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

}  // namespace

std::string WriteBase64(std::string_view bytes) {
  std::string text;
  for (; !bytes.empty(); bytes.remove_prefix(std::min<size_t>(bytes.size(), 3))) {
    uint32_t bits = 0;
    for (size_t index = 0; index < 3; ++index)
      bits = (bits << 8U) | (index < bytes.size() ? static_cast<uint8_t>(bytes[index]) : 0U);
    for (size_t index = 0; index < 4; ++index)
      text += index <= bytes.size() ? kBase64Digits[(bits >> (18 - (6 * index))) & 63U] : '=';
  }
  return text;
}

std::optional<std::string> ReadBase64(std::string_view text) {
  const std::string_view padding = text.substr(std::min(text.find('='), text.size()));
  std::string bytes;
  uint32_t bits = 0;
  unsigned spare_bits = 0;
  for (const char character : text.substr(0, text.size() - padding.size())) {
    const size_t digit = kBase64Digits.find(character);
    if (digit == std::string_view::npos) continue;
    bits = (bits << 6U) | digit;
    spare_bits += 6;
    if (spare_bits < 8) continue;
    spare_bits -= 8;
    bytes += static_cast<char>(bits >> spare_bits);
  }
  const bool is_padded_well = padding.empty() || spare_bits == 2 || (spare_bits == 4 && padding.starts_with("=="));
  if (spare_bits == 6 || !is_padded_well || padding.find_first_of(kBase64Digits) != std::string_view::npos)
    return std::nullopt;
  return bytes;
}

std::optional<std::string> ReadStrictBase64(std::string_view text) {
  std::string digits(text);
  std::erase_if(digits, [](char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); });
  const size_t end = std::min(digits.find_first_not_of(kBase64Digits), digits.size());
  if (end < digits.size() && digits.substr(end) != std::string(4 - (end % 4), '=')) return std::nullopt;
  return ReadBase64(text);
}

}  // namespace mlv
