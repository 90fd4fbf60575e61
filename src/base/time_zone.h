#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace mlv {

/// A region's rules or a fixed offset. Cheap to copy, and safe to share between threads. The default is UTC.
class TimeZone {
 public:
  TimeZone() = default;

  /// Looks up a zone by any name that Spark accepts: "Europe/Paris", "UTC", "Z", "+01:00", "GMT+1", "PST".
  static std::optional<TimeZone> Find(std::string_view name);
  /// Like Find, but throws kInvalidTimeZone for an unknown name.
  static TimeZone Get(std::string_view name);
  /// Like Get, but also accepts Windows names, such as "Romance Standard Time".
  static TimeZone GetAny(std::string_view name);

  bool is_utc() const { return rules_ == nullptr && offset_micros_ == 0; }

  /// Converts an instant to the zone's wall-clock time. Both are in microseconds since 1970.
  int64_t ToLocal(int64_t instant) const;
  /// The inverse of ToLocal. As in Java, an ambiguous time gives the earlier instant, and a time in a gap moves forward
  /// by the length of the gap.
  int64_t ToInstant(int64_t local) const;

 private:
  struct Rules;
  const Rules* rules_ = nullptr;
  int64_t offset_micros_ = 0;
};

}  // namespace mlv
