#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace mlv {

/// Spark's plain INTERVAL, which `make_interval` gives. Its parts cannot be turned into each other, since months and
/// days have no fixed length.
struct CalendarInterval {
  int32_t months = 0;
  int32_t days = 0;
  int64_t micros = 0;

  /// Returns the bytes that represent this interval in a Value.
  std::string Encode() const;
  static CalendarInterval Decode(std::string_view bytes);

  /// Formats the interval as Spark does, such as "1 years 2 months 3.5 seconds".
  std::string ToString() const;
  /// Parses the format of ToString, with or without the word "interval" before it.
  static std::optional<CalendarInterval> Parse(std::string_view text);
};

}  // namespace mlv
