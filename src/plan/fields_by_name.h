#pragma once

#include "plan/expression.h"

namespace mlv::plan {

/// Reorders the fields of structs, at any depth, to match `target` by name. Delta's UPDATE and MERGE assign that way,
/// whereas INSERT and CAST go by position. A struct with none of the target's names stays as it is, and one with only
/// some of them throws kTypeMismatch.
ExpressionPtr OrderFieldsByName(const ExpressionPtr& value, const DataType& target);

}  // namespace mlv::plan
