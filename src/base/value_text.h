#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/data_type.h"
#include "base/time_zone.h"
#include "base/value.h"

namespace mlv {

/// Without ANSI mode, Spark's CAST writes a decimal below 0.000001 with an exponent, as in "0E-8".
enum class SmallDecimals : uint8_t { kPlain, kWithExponent };

/// Returns the result of Spark's `CAST(value AS STRING)`. NULL gives "null", as it does inside an array.
std::string FormatValue(const Value& value, const DataType& type, TimeZone zone = {},
                        SmallDecimals small_decimals = SmallDecimals::kPlain);

/// Returns the result of Spark's `TRY_CAST(text AS type)`, or nothing for invalid text. `type` must not be nested.
std::optional<Value> ParseValue(std::string_view text, const DataType& type, TimeZone zone = {});

/// Formats a number as Java does: "1.0", "1.0E10", "NaN", "-Infinity".
std::string FormatDouble(double number);

std::optional<double> ParseDouble(std::string_view text);
std::optional<float> ParseFloat(std::string_view text);
std::optional<bool> ParseBoolean(std::string_view text);
/// Parses an optional sign and digits. Blanks around them are ignored.
std::optional<int64_t> ParseInteger(std::string_view text);

/// Whether an integral type can hold `number`.
bool FitsIntegral(Int128 number, TypeId type);

/// Formats an instant as ISO 8601 in UTC, such as "2026-05-01T08:00:00Z".
std::string FormatInstant(int64_t micros);

}  // namespace mlv
