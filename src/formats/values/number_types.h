#pragma once

#include "base/data_type.h"
#include "formats/values/column_profile.h"

// The types that hold a column's numbers.
namespace mlv::formats {

/// Chooses a type with room for larger values to come, or STRING if no numeric type holds all digits.
DataType TypeForNumbers(const NumberExtent& numbers);

/// Whether the summary proves that the type holds every number. It is false if only the values themselves can tell.
bool SurelyHolds(const DataType& type, const NumberExtent& numbers);

/// Returns a type that holds the numbers and every value of `type`, or `type` itself if there is none.
DataType WidenForNumbers(const DataType& type, const NumberExtent& numbers);

}  // namespace mlv::formats
