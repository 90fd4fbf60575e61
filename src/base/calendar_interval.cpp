#include "base/calendar_interval.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "base/calendar.h"
#include "base/decimal.h"
#include "base/scanning.h"
#include "base/value_text.h"

namespace mlv {
namespace {

struct CalendarUnit {
  std::string_view name;
  int months = 0;
  int days = 0;
  int64_t micros = 0;
};

constexpr auto kCalendarUnits = std::to_array<CalendarUnit>({{.name = "year", .months = 12},
                                                             {.name = "month", .months = 1},
                                                             {.name = "week", .days = 7},
                                                             {.name = "day", .days = 1},
                                                             {.name = "hour", .micros = kMicrosPerHour},
                                                             {.name = "minute", .micros = kMicrosPerMinute},
                                                             {.name = "second", .micros = kMicrosPerSecond},
                                                             {.name = "millisecond", .micros = kMicrosPerMilli},
                                                             {.name = "microsecond", .micros = 1}});

std::string_view ConsumeIntervalWord(std::string_view& text) {
  const auto* end = std::ranges::find_if(text, [](char byte) { return static_cast<uint8_t>(byte) <= ' '; });
  const std::string_view word(text.begin(), end);
  text = Trim(text.substr(word.size()));
  return word;
}

}  // namespace

std::string CalendarInterval::Encode() const {
  const auto bytes = std::bit_cast<std::array<char, sizeof(CalendarInterval)>>(*this);
  return {bytes.begin(), bytes.end()};
}

CalendarInterval CalendarInterval::Decode(std::string_view bytes) {
  std::array<char, sizeof(CalendarInterval)> copy{};
  bytes.copy(copy.data(), copy.size());
  return std::bit_cast<CalendarInterval>(copy);
}

std::string CalendarInterval::ToString() const {
  std::string text;
  const auto append = [&](int64_t count, std::string_view unit) {
    if (count != 0) text += fmt::format(" {} {}", count, unit);
  };
  append(months / 12, "years");
  append(months % 12, "months");
  append(days, "days");
  append(micros / kMicrosPerHour, "hours");
  append(micros % kMicrosPerHour / kMicrosPerMinute, "minutes");
  if (micros % kMicrosPerMinute != 0 || text.empty()) {
    std::string seconds = FormatDecimal(micros % kMicrosPerMinute, 6);
    seconds.erase(seconds.find_last_not_of('0') + 1);
    if (seconds.ends_with('.')) seconds.pop_back();
    text += fmt::format(" {} seconds", seconds);
  }
  return text.substr(1);
}

std::optional<CalendarInterval> CalendarInterval::Parse(std::string_view text) {
  const std::string lower = ToLower(Trim(text));
  std::string_view rest = lower;
  if (rest.starts_with("interval") && ConsumeIntervalWord(rest) != "interval") return std::nullopt;
  if (rest.empty()) return std::nullopt;
  Int128 months = 0;
  Int128 days = 0;
  Int128 micros = 0;
  while (!rest.empty()) {
    const int sign = ConsumeSign(rest) ? -1 : 1;
    rest = Trim(rest);
    std::string_view number = ConsumeIntervalWord(rest);
    std::string_view name = ConsumeIntervalWord(rest);
    if (name.ends_with('s')) name.remove_suffix(1);
    const auto* unit = std::ranges::find(kCalendarUnits, name, &CalendarUnit::name);
    if (unit == kCalendarUnits.end() || number.empty() || number == ".") return std::nullopt;
    const std::optional<int64_t> whole = number.starts_with('.') ? 0 : ParseInteger(ConsumeDigits(number));
    if (name == "second" && ConsumePrefix(number, ".")) micros += Int128{sign} * ConsumeMicros(number);
    if (!whole || !number.empty()) return std::nullopt;
    const Int128 count = Int128{*whole} * sign;
    months += count * unit->months;
    days += count * unit->days;
    micros += count * unit->micros;
  }
  if (!FitsIntegral(months, TypeId::kInt) || !FitsIntegral(days, TypeId::kInt) || !FitsIntegral(micros, TypeId::kLong))
    return std::nullopt;
  return CalendarInterval{static_cast<int32_t>(months), static_cast<int32_t>(days), static_cast<int64_t>(micros)};
}

}  // namespace mlv
