#pragma once

#include "base/data_type.h"
#include "formats/values/column_profile.h"

// The types that hold a column's numbers.
namespace mlv::formats {

/// With room for larger values to come. STRING where no numeric type holds all digits.
DataType TypeForNumbers(const NumberExtent& numbers);

/// False also where only the values themselves can tell.
bool SurelyHolds(const DataType& type, const NumberExtent& numbers);

/// A type that holds the numbers and every value of `type`; `type` itself if there is none.
DataType WidenForNumbers(const DataType& type, const NumberExtent& numbers);

}  // namespace mlv::formats
