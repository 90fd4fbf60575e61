#pragma once

#include "base/data_type.h"
#include "base/json_tree.h"

namespace mlv::plan {

/// The type that Spark's `schema_of_json` gives this example.
DataType InferJsonType(const JsonNode& example);

/// Parses the type, or the list of columns, that a function such as from_json is given as a string.
DataType ParseJsonSchema(const std::string& text);

}  // namespace mlv::plan
