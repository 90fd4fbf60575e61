#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <initializer_list>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

// How the program reads and writes documents in JSON. The parsers of users' files and of the Delta log are elsewhere.
namespace mlv {

/// Keeps its keys in the order in which they were added, which is the order that people and scripts then see.
using Json = nlohmann::ordered_json;
/// A JSON value for large documents of other programs. It finds a key quickly, and iterates in sorted order.
using SortedJson = nlohmann::json;

/// Serializes on one line. Bytes that are not valid UTF-8 become U+FFFD.
inline std::string Dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

/// Gives JSON's null for a value that is absent, and for text that is empty.
template <typename Item>
Json JsonOrNull(const std::optional<Item>& value) {
  return value ? Json(*value) : Json();
}
inline Json JsonOrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

[[noreturn]] void ThrowDamaged(std::string_view origin, std::string_view cause);

/// Parses a document of our own and hands it to `read`. Throws kInvalidFile, naming `origin`, if it is not JSON, or if
/// it lacks something that `read` requires.
template <typename Reader>
auto Decode(std::string_view text, std::string_view origin, Reader read) {
  try {
    return read(Json::parse(text));
  } catch (const Json::exception& fault) {
    ThrowDamaged(origin, fault.what());
  }
}

/// TextAt and NumberAt throw the JSON library's exception if the key is missing, so use them inside Decode.
inline std::string TextAt(const Json& json, const char* key) { return json.at(key).get<std::string>(); }
inline int64_t NumberAt(const Json& json, const char* key) { return json.at(key).get<int64_t>(); }

/// Parses a document of another program. Throws kInvalidFile, whose message refers to the document as `name`.
SortedJson ParseJson(std::string_view text, std::string_view name);

using JsonPath = std::initializer_list<std::string_view>;

/// Returns the value at a path of keys, or JSON's null if one of the keys is absent.
template <typename AnyJson>
const AnyJson& JsonAt(const AnyJson& json, JsonPath keys) {
  static const AnyJson kAbsent;
  const AnyJson* current = &json;
  for (const std::string_view key : keys) {
    const auto found = current->find(key);
    if (found == current->end()) return kAbsent;
    current = &*found;
  }
  return *current;
}

/// Returns the string at a path of keys, or "" if the value is absent or not a string.
template <typename AnyJson>
std::string StringAt(const AnyJson& json, JsonPath keys) {
  const AnyJson& value = JsonAt(json, keys);
  return value.is_string() ? value.template get<std::string>() : "";
}

/// Returns the strings of the array at a path of keys. A lone string counts as an array of one.
template <typename AnyJson>
std::vector<std::string> StringsAt(const AnyJson& json, JsonPath keys) {
  std::vector<std::string> strings;
  for (const AnyJson& item : JsonAt(json, keys)) {
    if (item.is_string()) strings.push_back(item.template get<std::string>());
  }
  return strings;
}

template <typename AnyJson>
bool IsTrueAt(const AnyJson& json, JsonPath keys) {
  const AnyJson& value = JsonAt(json, keys);
  return value.is_boolean() && value.template get<bool>();
}

}  // namespace mlv
