#pragma once

#include <optional>

#include "base/data_type.h"
#include "base/time_zone.h"
#include "base/value.h"

namespace mlv::project::testing {

/// Converts a value that a test wrote to its column's type, or returns nothing if that type cannot hold it exactly. A
/// cast would round, and 10.004 would pass for 10.00. Text converts to a date, a time, NaN or infinity, but to no other
/// number.
std::optional<Value> ConvertExactly(const Value& value, const DataType& from, const DataType& to, TimeZone zone);

}  // namespace mlv::project::testing
