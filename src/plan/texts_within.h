#pragma once

#include <functional>

#include "plan/expression.h"

// Builds expressions over the strings inside a value, at any depth of arrays, maps and structs. `guide` is a type with
// the same shape as the value's. A string is visited if `is_wanted` accepts the guide's type at its place.
namespace mlv::plan {

struct TextVisit {
  std::function<bool(const DataType& guide)> is_wanted;
  /// Builds the expression for one string, given the guide's type at the string's place.
  std::function<ExpressionPtr(const ExpressionPtr& text, const DataType& guide)> visit;
};

/// Replaces each wanted string by the result of `visit`. If there is none, the value is returned unchanged.
ExpressionPtr ReplaceTextsWithin(const ExpressionPtr& value, const DataType& guide, const TextVisit& texts);

/// Builds a condition, never NULL, that `visit` is TRUE for every wanted string that is not NULL.
ExpressionPtr AllTextsWithin(const ExpressionPtr& value, const DataType& guide, const TextVisit& texts);

}  // namespace mlv::plan
