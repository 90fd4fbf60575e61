#pragma once

#include <cstdint>

// The proleptic Gregorian calendar. Days and microseconds count from 1970-01-01.
namespace mlv {

inline constexpr int64_t kMicrosPerMilli = 1000;
inline constexpr int64_t kMicrosPerSecond = 1'000'000;
inline constexpr int64_t kMicrosPerMinute = 60 * kMicrosPerSecond;
inline constexpr int64_t kMicrosPerHour = 60 * kMicrosPerMinute;
inline constexpr int64_t kMicrosPerDay = 24 * kMicrosPerHour;

struct CivilDate {
  int year = 1970;
  int month = 1;
  int day = 1;
};

struct TimeOfDay {
  int hour = 0;
  int minute = 0;
  int second = 0;
  int micros = 0;
};

constexpr int64_t FloorDivide(int64_t dividend, int64_t divisor) {
  return (dividend / divisor) - (dividend % divisor < 0 ? 1 : 0);
}
constexpr int64_t FloorModulo(int64_t dividend, int64_t divisor) {
  return (dividend % divisor) + (dividend % divisor < 0 ? divisor : 0);
}

int DaysInMonth(int year, int month);
bool IsValid(CivilDate date);
int64_t ToDays(CivilDate date);
CivilDate ToCivilDate(int64_t days);
int64_t ToMicros(TimeOfDay time);
TimeOfDay ToTimeOfDay(int64_t micros);

/// Adds months to a date. The day of the month is kept, or clamped to the last day if the new month is too short.
int64_t AddMonths(int64_t days, int64_t months);

}  // namespace mlv
