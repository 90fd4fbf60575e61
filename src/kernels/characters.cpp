#include "kernels/characters.h"

#include <unicode/uchar.h>

namespace mlv::kernels {

std::string WithAsciiDigits(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const char32_t character = ConsumeCodePoint(text);
    const int digit = character > 0xFFFF ? -1 : u_charDigitValue(static_cast<UChar32>(character));
    AppendUtf8(result, digit < 0 ? character : U'0' + digit);
  }
  return result;
}

}  // namespace mlv::kernels
