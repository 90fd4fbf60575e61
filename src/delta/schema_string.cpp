#include "delta/schema_string.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <array>

#include "base/error_code.h"
#include "base/json.h"
#include "delta/columns.h"
#include "delta/schema_json.h"

namespace mlv::delta {
namespace {

/// This annotation maps JSON pointers into the field's type to the definitions of user-defined types. Like all
/// annotations that start with "delta.", it does not pass to another table.
constexpr const char* kUserTypesKey = "delta.mlv.userTypes";
constexpr std::array kTypeMembers{"elementType", "keyType", "valueType"};

/// Calls `visit` for the fields of each struct within a type, the innermost first.
template <typename Visit>
void ForEachFieldJson(Json& type, const Visit& visit) {
  for (const char* member : kTypeMembers) {
    if (type.contains(member)) ForEachFieldJson(type[member], visit);
  }
  if (!type.contains("fields")) return;
  for (Json& field : type["fields"]) {
    ForEachFieldJson(field.at("type"), visit);
    visit(field);
  }
}

void UnwrapUserTypes(Json& field);

/// Replaces the user-defined types in `type`, outside any struct, and adds their definitions to `found`.
void UnwrapType(Json& type, const std::string& pointer, Json& found) {
  while (type.is_object() && type.at("type") == "udt") {
    found.emplace(pointer, Json(type));
    type = Json(type.at("sqlType"));
    // Column mapping does not reach inside such a type.
    ForEachFieldJson(type, [](Json& field) {
      UnwrapUserTypes(field);
      field["metadata"][kPhysicalNameKey] = field.at("name").get<std::string>();
    });
  }
  // A definition includes those nested in it, so they are not recorded again.
  Json inner = Json::object();
  for (const char* member : kTypeMembers) {
    if (type.contains(member))
      UnwrapType(type[member], fmt::format("{}/{}", pointer, member), found.contains(pointer) ? inner : found);
  }
}

void UnwrapUserTypes(Json& field) {
  Json found = Json::object();
  UnwrapType(field.at("type"), "/type", found);
  if (!found.empty()) field["metadata"][kUserTypesKey] = std::move(found);
}

void RestoreUserTypes(Json& field) {
  const Json definitions = field["metadata"].value(kUserTypesKey, Json::object());
  field["metadata"].erase(kUserTypesKey);
  for (const auto& [pointer, definition] : definitions.items()) field.at(Json::json_pointer(pointer)) = definition;
}

template <typename Visit>
std::string WithEachField(std::string_view schema, const Visit& visit) {
  try {
    Json type = Json::parse(schema);
    ForEachFieldJson(type, visit);
    return type.dump();
  } catch (const Json::exception& error) {
    throw Error(ErrorCode::kDeltaInvalidLog, fmt::format("the schema is malformed ({})", error.what()));
  }
}

}  // namespace

Schema ReadSchemaString(std::string_view text) {
  // Unlike the code below, this parser has a limit on depth, so no schema can overflow the stack.
  simdjson::dom::parser parser;
  if (const simdjson::error_code fault = parser.parse(text.data(), text.size()).error(); fault != simdjson::SUCCESS) {
    throw Error(ErrorCode::kDeltaInvalidLog,
                fmt::format("the schema is malformed ({})", simdjson::error_message(fault)));
  }
  if (text.find("\"udt\"") == std::string_view::npos) return SchemaFromJson(text);
  return SchemaFromJson(WithEachField(text, UnwrapUserTypes));
}

std::string WriteSchemaString(const Schema& schema) {
  const std::string text = SchemaToJson(schema);
  return text.find(kUserTypesKey) == std::string::npos ? text : WithEachField(text, RestoreUserTypes);
}

}  // namespace mlv::delta
