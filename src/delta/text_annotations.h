#pragma once

#include "base/data_type.h"

// A Delta schema has only the type "string". Spark keeps CHAR, VARCHAR and collations in a field's metadata.
namespace mlv::delta {

/// The field's type, with the TextKind that its metadata gives each string.
DataType AnnotatedType(const Field& field);

/// Records in a column's metadata the lengths that its type has, if it has any.
void AnnotateLengths(Field& column);
/// The same for a column whose type has been altered, and whose metadata may tell of the former one.
void AnnotateLengthsAnew(Field& column);

}  // namespace mlv::delta
