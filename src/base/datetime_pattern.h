#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/time_zone.h"

// Datetime patterns such as "yyyy-MM-dd HH:mm". Spark interprets them as Java's strict DateTimeFormatter does in
// English.
namespace mlv {

enum class PatternUse : uint8_t { kFormat, kParse };

/// One element of a compiled pattern: a literal, a run of one pattern letter, or an optional section.
struct PatternElement {
  enum class Kind : uint8_t { kLiteral, kNumber, kName, kFraction, kOffset, kGmtOffset, kZone, kOptional };

  Kind kind = Kind::kLiteral;
  /// The pattern letter and its repeat count. `y` becomes `u` (the proleptic year) if the pattern has no era.
  char letter = 0;
  int count = 0;
  /// The text of a literal. For an offset, the text that stands for zero, such as "Z".
  std::string text;
  /// The most digits that a number may have, and how many it must leave for the fixed-width numbers right after it.
  int most_digits = 0;
  int reserved_digits = 0;
  /// The names of the field's values, such as the months, in ascending order.
  std::span<const std::string_view> names;
  /// The elements of an optional section, which the pattern has in square brackets.
  std::vector<PatternElement> optional;
};
using DatetimePattern = std::vector<PatternElement>;

/// Parses a pattern. Throws kInvalidDatetimePattern if Spark would refuse it.
DatetimePattern CompileDatetimePattern(std::string_view pattern, PatternUse use);

/// Formats an instant. Throws kUnsupported if the pattern asks for the name or id of a zone other than UTC.
std::string FormatWithPattern(const DatetimePattern& pattern, int64_t instant, TimeZone zone);

struct ParsedDatetime {
  /// The wall-clock time, in microseconds since 1970.
  int64_t local = 0;
  std::optional<TimeZone> zone;
};

/// Returns nothing if the text does not match or is not a valid time. Throws kUnsupported for most abbreviations of
/// zones, such as "IST".
std::optional<ParsedDatetime> ParseWithPattern(const DatetimePattern& pattern, std::string_view text);

}  // namespace mlv
