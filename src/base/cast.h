#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/data_type.h"
#include "base/time_zone.h"
#include "base/value.h"

// Spark's CAST, value by value. The binder folds constants with it, and the embedded engine calls it for every cast
// that DuckDB would do differently.
namespace mlv {

/// What a cast does with invalid text and with numbers that do not fit.
enum class CastMode : uint8_t {
  kLegacy,  // Bad text gives NULL, and integers wrap around.
  kAnsi,    // Both are errors.
  kTry,     // Both give NULL.
};

/// Describes one cast. It refers to its two types, which must outlive it.
struct Conversion {
  const DataType& from;
  const DataType& to;
  CastMode mode = CastMode::kLegacy;
  TimeZone zone;
};

/// Whether Spark accepts the cast at all.
bool CanCast(const DataType& from, const DataType& to, CastMode mode);

/// Casts one value. Requires that CanCast accepts the conversion.
Value CastValue(const Value& value, const Conversion& conversion);
/// Casts a STRING like CastValue, without first copying the text into a Value.
Value CastText(std::string_view text, const Conversion& conversion);

/// Truncates `number` to the width of an integral type, wrapping around as Java does.
int64_t WrapIntegral(Int128 number, TypeId type);

/// Converts a double to an unscaled decimal by rounding the digits that Java prints, not the exact binary value.
/// Returns nothing if the number is not finite or does not fit.
std::optional<Int128> DoubleToDecimal(double number, int precision, int scale);

}  // namespace mlv
