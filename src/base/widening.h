#pragma once

#include <optional>

#include "base/data_type.h"

namespace mlv {

/// The narrowest type that holds every value of both. A struct has the fields of the first, then any others. The type
/// of NULL widens to any.
std::optional<DataType> WiderType(const DataType& first, const DataType& second);

/// The digits before the point in the largest value of an integral or decimal type.
int WholeDigitsOf(const DataType& type);

}  // namespace mlv
