#include "kernels/json_text.h"

#include <fmt/format.h>
#include <unicode/utf16.h>

#include <cmath>

#include "base/value_text.h"
#include "kernels/characters.h"

namespace mlv::kernels {
namespace {

void AppendJsonNode(std::string& json, const JsonNode& node) {
  using Kind = JsonNode::Kind;
  if (node.Is(Kind::kString)) {
    AppendJsonString(json, node.text);
  } else if (node.Is(Kind::kFloating)) {
    const double number = ParseDouble(node.text).value();
    json += std::isfinite(number) ? FormatDouble(number) : '"' + FormatDouble(number) + '"';
  } else if (node.Is(Kind::kArray) || node.Is(Kind::kObject)) {
    json += node.Is(Kind::kArray) ? '[' : '{';
    for (const JsonNode& item : node.items) {
      if (&item != node.items.data()) json += ',';
      if (node.Is(Kind::kObject)) {
        AppendJsonString(json, item.key);
        json += ':';
      }
      AppendJsonNode(json, item);
    }
    json += node.Is(Kind::kArray) ? ']' : '}';
  } else {
    json += node.text == "-0" ? "0" : node.text;
  }
}

}  // namespace

std::string CompactJson(const JsonNode& node) {
  std::string json;
  AppendJsonNode(json, node);
  return json;
}

std::string WithSurrogatesEscaped(std::string json) {
  if (IsAscii(json)) return json;
  std::string escaped;
  for (const char32_t character : ToCodePoints(json)) {
    if (character <= 0xFFFF) {
      AppendUtf8(escaped, character);
    } else {
      escaped += fmt::format("\\u{:X}\\u{:X}", int{U16_LEAD(character)}, int{U16_TRAIL(character)});
    }
  }
  return escaped;
}

}  // namespace mlv::kernels
