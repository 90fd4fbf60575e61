#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/time_zone.h"

// Dates and timestamps as text, by the rules of Spark's CAST.
namespace mlv {

/// Formats a date as "2024-05-17".
std::string FormatDate(int64_t days);
/// Formats a timestamp as "2024-05-17 08:30:00.25". The fraction has no trailing zeros.
std::string FormatTimestamp(int64_t micros, TimeZone zone = {});

std::optional<int64_t> ParseDate(std::string_view text);
/// Parses a TIMESTAMP to an instant. `zone` applies if the text names no zone.
std::optional<int64_t> ParseTimestamp(std::string_view text, TimeZone zone = {});
/// Parses a TIMESTAMP_NTZ. A zone in the text is ignored.
std::optional<int64_t> ParseTimestampNtz(std::string_view text);

/// The words that Spark takes for a date or a timestamp, though only in a constant.
enum class NamedTime : uint8_t { kEpoch, kNow, kYesterday, kToday, kTomorrow };
inline constexpr std::array<std::string_view, 5> kNamedTimes = {"epoch", "now", "yesterday", "today", "tomorrow"};

/// Parses such a word in any letter case. A time zone may follow any word but "now", and has no effect.
std::optional<NamedTime> ParseNamedTime(std::string_view text);

/// Text such as "12:30" or "T08:00:00Z", which as a TIMESTAMP means that time of the current day.
struct BareTime {
  /// The time part, in the form in which it follows the date and a space in a full timestamp.
  std::string_view text;
  /// The zone that the text names, which then also decides what day it is.
  std::optional<TimeZone> zone;
};
std::optional<BareTime> ParseBareTime(std::string_view text);

}  // namespace mlv
