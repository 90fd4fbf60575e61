#pragma once

#include <optional>

#include "base/data_type.h"

namespace mlv {

/// Returns the narrowest type that holds every value of both types, if there is one. A struct gets the fields of
/// `first` and then the new fields of `second`. The type of NULL widens to any type.
std::optional<DataType> WiderType(const DataType& first, const DataType& second);

/// Returns the number of digits before the point in the largest value of an integral or decimal type.
int WholeDigitsOf(const DataType& type);

}  // namespace mlv
