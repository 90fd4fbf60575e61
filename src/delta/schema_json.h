#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/data_type.h"

namespace mlv::delta {

/// Serializes a schema in Spark's JSON format. For the log, use WriteSchemaString, which restores user-defined types.
std::string SchemaToJson(const Schema& schema);
/// Parses that format. Throws kDeltaInvalidLog, or kDeltaUnsupportedFeature for a type that LakeViews does not know.
Schema SchemaFromJson(std::string_view json);

/// Returns the entries of a field's metadata, its annotations. A value that is not a string is given as JSON.
std::map<std::string, std::string> FieldAnnotations(const Field& field);
/// Sets an entry of a field's metadata to a JSON value.
void SetAnnotation(Field& field, const std::string& key, const std::string& json);
void RemoveAnnotation(Field& field, const std::string& key);
/// Records in the field's metadata that its type was widened, so readers know that older files have the type `from`.
void NoteTypeChange(Field& field, const DataType& from);
/// Returns a field's metadata without the entries that Delta reserves, which are valid only in the table that they came
/// from. The column's rule is kept.
std::string WithoutDeltaAnnotations(const Field& field);

}  // namespace mlv::delta
