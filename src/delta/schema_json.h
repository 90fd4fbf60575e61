#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/data_type.h"

namespace mlv::delta {

/// The `schemaString` of a table.
std::string SchemaToJson(const Schema& schema);
/// Throws kDeltaInvalidLog, or kDeltaUnsupportedFeature for a type that LakeViews does not know.
Schema SchemaFromJson(std::string_view json);

/// The entries of a field's metadata. A value that is not a string is given as JSON.
std::map<std::string, std::string> FieldAnnotations(const Field& field);
/// Sets an entry of a field's metadata to a JSON value.
void SetAnnotation(Field& field, const std::string& key, const std::string& json);
void RemoveAnnotation(Field& field, const std::string& key);
/// Tells readers that older files have the field in a narrower type.
void NoteTypeChange(Field& field, const DataType& from);
/// A field's metadata without the entries that Delta reserves, which hold only for the table they came from. A
/// column's rule stays.
std::string WithoutDeltaAnnotations(const Field& field);

}  // namespace mlv::delta
