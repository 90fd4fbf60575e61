#include "kernels/base64.h"

#include <openssl/evp.h>

#include <algorithm>
#include <cstdint>

namespace mlv::kernels {
namespace {

constexpr std::string_view kBase64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

}  // namespace

std::string WriteBase64(std::string_view bytes) {
  std::string text((2 * bytes.size()) + 4, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size())));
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

}  // namespace mlv::kernels
