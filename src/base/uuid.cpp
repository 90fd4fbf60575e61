#include "base/uuid.h"

#include <fmt/format.h>
#include <sys/random.h>

#include <array>
#include <cstdint>

#include "base/error.h"

namespace mlv {

std::string NewUuid() {
  std::array<uint16_t, 8> words{};
  if (getrandom(words.data(), sizeof words, 0) != sizeof words) ThrowInternal("the system gave no random bytes");
  return fmt::format("{:04x}{:04x}-{:04x}-{:04x}-{:04x}-{:04x}{:04x}{:04x}", words[0], words[1], words[2],
                     (words[3] & 0x0FFFU) | 0x4000U, (words[4] & 0x3FFFU) | 0x8000U, words[5], words[6], words[7]);
}

std::string FormatUuid(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) text += fmt::format("{:02x}", static_cast<uint8_t>(byte));
  for (const size_t dash : {8, 13, 18, 23}) text.insert(dash, "-");
  return text;
}

}  // namespace mlv
