#pragma once

#include <string>

#include "kernels/rows.h"

namespace mlv::kernels {

/// Returns what Java's `toString` gives for Spark's internal form of a value that is not nested. Spark holds a date, a
/// timestamp or an interval as a number.
std::string FormatAsJavaObject(const Value& value, const DataType& type);

/// Java's `String.format`, with the first argument as the format.
std::optional<std::string> FormatAsJavaDoes(const Arguments& arguments);

}  // namespace mlv::kernels
