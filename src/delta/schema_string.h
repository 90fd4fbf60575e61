#pragma once

#include <string>
#include <string_view>

#include "base/data_type.h"

// The `schemaString` of a table's log. It may have user-defined types, such as Spark's ML vectors, which stand for a
// class in Spark and for a plain type in the data files. Here a column has that plain type, and keeps the definition as
// an annotation, so that a checkpoint or a change of the table gives it back to Spark.
namespace mlv::delta {

/// Parses a `schemaString`. Throws the errors of SchemaFromJson.
Schema ReadSchemaString(std::string_view text);
std::string WriteSchemaString(const Schema& schema);

}  // namespace mlv::delta
