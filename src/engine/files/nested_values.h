#pragma once

#include <functional>
#include <string>

#include "base/data_type.h"

namespace mlv::engine {

/// Gives SQL for a value that is not nested, from SQL for the stored one.
using LeafConversion = std::function<std::string(const std::string& value, const DataType& type)>;

/// SQL that gives the struct fields in `value`, at every depth, the names that they have in `to`. The two types differ
/// in nothing else, except that a struct of `from` may have further fields at its end, which are left out, and that
/// either may have a VARIANT where the other has the struct that stores it. A cast would
/// match the fields by name instead of by position. With `convert`, it also changes every value inside.
std::string RenameFields(const std::string& value, const DataType& from, const DataType& to,
                         const LeafConversion& convert = {}, int depth = 0);

/// The FIELD_IDS of a COPY, for the fields that have a column-mapping id. Empty if none has.
std::string FieldIdsSql(const Schema& fields);

}  // namespace mlv::engine
