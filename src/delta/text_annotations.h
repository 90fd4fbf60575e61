#pragma once

#include "base/data_type.h"

// A Delta schema has only the type "string". Spark keeps CHAR, VARCHAR and collations in a field's metadata.
namespace mlv::delta {

/// Returns the field's type, in which each string has the TextKind that the field's metadata gives it.
DataType AnnotatedType(const Field& field);

/// Records the CHAR and VARCHAR lengths of a column's type in its metadata, unless that has lengths already.
void AnnotateLengths(Field& column);
/// Like AnnotateLengths, but first drops the recorded lengths. Use it after altering a column's type.
void RefreshLengthAnnotation(Field& column);

}  // namespace mlv::delta
