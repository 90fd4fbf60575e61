#pragma once

#include <string>
#include <string_view>

#include "kernels/rows.h"

namespace mlv::kernels {

/// The `toString` of the object in which Spark holds a simple value. For a date, a timestamp or an interval that is
/// a number.
std::string FormatAsJavaObject(const Value& value, const DataType& type);

/// Java's `String.format`, with the first argument as the format.
std::optional<std::string> FormatAsJavaDoes(const Arguments& arguments);

}  // namespace mlv::kernels
