#pragma once

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <string>

#include "base/error.h"
#include "lake/object_name.h"

// What the encoders and decoders of documents.h have in common.
namespace mlv::lake {

using Json = nlohmann::ordered_json;

inline std::string Dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

template <typename Reader>
auto Decode(std::string_view text, std::string_view origin, Reader read) {
  try {
    return read(Json::parse(text));
  } catch (const Json::exception& fault) {
    throw Error({.code = ErrorCode::kInvalidFile,
                 .message = fmt::format("{} is damaged: {}", origin, fault.what()),
                 .without_values = fmt::format("{} is damaged", origin)});
  }
}

inline std::string TextAt(const Json& json, const char* key) { return json.at(key).get<std::string>(); }

inline int64_t NumberAt(const Json& json, const char* key) { return json.at(key).get<int64_t>(); }

// An attached lake is spelled as part of the schema. A program that knows of none then refuses the name, where it
// would pass over a third item and take the table for its own.
inline Json NameToJson(const ObjectName& name) {
  return Json::array({name.is_attached() ? name.lake + "." + name.schema : name.schema, name.name});
}

// Names from a file become paths, so they are checked like those from a user.
inline ObjectName NameFromJson(const Json& json) {
  const auto outer = json.at(0).get<std::string>();
  const size_t dot = outer.rfind('.');
  const bool has_lake = dot != std::string::npos && dot > 0;
  return {.schema = FoldNamePart(has_lake ? outer.substr(dot + 1) : outer),
          .name = FoldNamePart(json.at(1).get<std::string>()),
          .lake = has_lake ? outer.substr(0, dot) : ""};
}

}  // namespace mlv::lake
