#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/data_type.h"

namespace mlv {

/// Returns the length of a unit: in months for YEAR and MONTH, and in microseconds for the others.
int64_t IntervalUnitSize(IntervalUnit unit);

/// Formats an amount of months or microseconds as a literal, such as "INTERVAL '1 02:03' DAY TO MINUTE".
std::string FormatInterval(int64_t amount, const DataType& type);

/// Reads what FormatInterval writes, or its quoted part alone.
std::optional<int64_t> ParseInterval(std::string_view text, const DataType& type);

}  // namespace mlv
