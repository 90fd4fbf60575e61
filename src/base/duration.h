#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Lengths of time that users choose, in whole seconds.
namespace mlv {

/// Parses text such as "90 seconds", "1 hour", "15m" or "2d". Returns nothing if it is invalid or over a century.
std::optional<int64_t> ParseDuration(std::string_view text);
/// Formats a duration exactly, in the largest unit that divides it, such as "90 minutes".
std::string FormatDuration(int64_t seconds);
/// Formats a duration rounded down, in the largest unit of which it has at least two, such as "3 hours".
std::string FormatRoughly(int64_t seconds);

}  // namespace mlv
