#pragma once

#include <functional>

#include "plan/expression.h"

// Expressions that reach the strings inside a value, however deep they lie in arrays, maps and structs. `guide` is a
// type of the value's shape. A string is reached where the guide has a type that `is_wanted`.
namespace mlv::plan {

struct TextVisit {
  std::function<bool(const DataType& guide)> is_wanted;
  /// Takes a string, and the guide's type at its place.
  std::function<ExpressionPtr(const ExpressionPtr& text, const DataType& guide)> visit;
};

/// The value with each of those strings replaced by its visit. The value itself if there are none.
ExpressionPtr ReplaceTextsWithin(const ExpressionPtr& value, const DataType& guide, const TextVisit& texts);

/// TRUE or FALSE: whether the visit is TRUE for each of those strings that is not NULL.
ExpressionPtr AllTextsWithin(const ExpressionPtr& value, const DataType& guide, const TextVisit& texts);

}  // namespace mlv::plan
