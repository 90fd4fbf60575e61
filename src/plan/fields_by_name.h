#pragma once

#include "plan/expression.h"

namespace mlv::plan {

/// Delta's UPDATE and MERGE match the fields of structs by name, at any depth, where INSERT and CAST go by position.
/// This gives the value with its fields in the order that `target` has. A struct without any of the target's names
/// stays as it is, and one with only some of them is a kTypeMismatch.
ExpressionPtr OrderFieldsByName(const ExpressionPtr& value, const DataType& target);

}  // namespace mlv::plan
