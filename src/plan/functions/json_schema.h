#pragma once

#include "base/data_type.h"
#include "base/json_tree.h"

namespace mlv::plan {

/// The type that Spark's `schema_of_json` gives this example.
DataType InferJsonType(const JsonNode& example);

/// A type, or a list of columns, that is given to a function as text.
DataType ParseJsonSchema(const std::string& text);

}  // namespace mlv::plan
