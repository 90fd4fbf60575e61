#include "cli/xml.h"

#include "base/text.h"

namespace mlv::cli {

std::string Xml::Render(std::string_view text) {
  constexpr std::string_view kSpecial = "&<>\"'";
  std::string escaped;
  for (const char character : ToValidUtf8(text)) {
    if (kSpecial.find(character) != std::string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(character));
    } else if (static_cast<unsigned char>(character) < ' ' && character != '\n') {
      escaped += ' ';
    } else {
      escaped += character;
    }
  }
  return escaped;
}

}  // namespace mlv::cli
