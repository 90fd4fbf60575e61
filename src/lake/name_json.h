#pragma once

#include <fmt/format.h>

#include <string>

#include "base/json.h"
#include "lake/object_name.h"

// The JSON of a name in the documents that a lake stores.
namespace mlv::lake {

// An attached lake is spelled as part of the schema. A program that knows nothing of attached lakes then refuses the
// name, whereas it would ignore a third item and take the table for a local one.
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
