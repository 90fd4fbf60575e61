#include "delta/json_writer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "base/text.h"

namespace mlv::delta {

std::string JsonText(std::string_view text) {
  std::string json = "\"";
  for (const char character : ToValidUtf8(text)) {
    if (static_cast<unsigned char>(character) < ' ') {
      json += fmt::format("\\u{:04x}", static_cast<int>(character));
      continue;
    }
    if (character == '"' || character == '\\') json += '\\';
    json += character;
  }
  return json + '"';
}

JsonObject& JsonObject::Raw(std::string_view key, std::string_view json) {
  members_ += fmt::format("{}{}:{}", members_.empty() ? "" : ",", JsonText(key), json);
  return *this;
}

JsonObject& JsonObject::Number(std::string_view key, std::optional<int64_t> number) {
  return number ? Raw(key, std::to_string(*number)) : *this;
}

JsonObject& JsonObject::Texts(std::string_view key, const std::vector<std::string>& texts) {
  return Raw(key, fmt::format("[{}]", fmt::join(texts | std::views::transform(JsonText), ",")));
}

}  // namespace mlv::delta
