#include "base/datetime_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <limits>

#include "base/calendar.h"
#include "base/clock.h"
#include "base/scanning.h"
#include "base/text.h"

namespace mlv {
namespace {

constexpr int64_t kMostDays = (std::numeric_limits<int64_t>::max() / kMicrosPerDay) - 1;

struct DateText {
  int64_t days = 0;
  bool has_day = false;
};

/// "[+-]yyyy[-m[m][-d[d]]]".
std::optional<DateText> ConsumeDate(std::string_view& text, size_t most_year_digits) {
  const bool negative = ConsumeSign(text);
  const std::optional<int64_t> year = ConsumeNumber(text, 4, most_year_digits);
  if (!year) return std::nullopt;
  CivilDate date{.year = static_cast<int>(negative ? -*year : *year)};
  bool has_day = false;
  if (ConsumePrefix(text, "-")) {
    date.month = static_cast<int>(ConsumeNumber(text, 1, 2).value_or(0));
    has_day = ConsumePrefix(text, "-");
    if (has_day) date.day = static_cast<int>(ConsumeNumber(text, 1, 2).value_or(0));
  }
  if (!IsValid(date)) return std::nullopt;
  return DateText{.days = ToDays(date), .has_day = has_day};
}

struct TimestampText {
  std::optional<int64_t> days;
  int64_t time = 0;
  std::optional<TimeZone> zone;
};

/// "h[h][:m[m][:s[s][.fraction][zone]]]".
std::optional<TimestampText> ParseTimeText(std::string_view text, std::optional<int64_t> days) {
  constexpr int64_t kInvalid = 99;
  const auto consume_part = [&] { return static_cast<int>(ConsumeNumber(text, 1, 2).value_or(kInvalid)); };
  TimestampText result{.days = days};
  TimeOfDay time{.hour = consume_part()};
  if (ConsumePrefix(text, ":")) time.minute = consume_part();
  if (ConsumePrefix(text, ":")) {
    time.second = consume_part();
    if (ConsumePrefix(text, ".")) time.micros = ConsumeMicros(text);
    if (!text.empty()) result.zone = TimeZone::Find(Trim(text));
  }
  if ((!text.empty() && !result.zone) || time.hour > 23 || time.minute > 59 || time.second > 59) return std::nullopt;
  result.time = ToMicros(time);
  return result;
}

std::optional<TimestampText> ParseTimestampText(std::string_view text) {
  if (ConsumePrefix(text, "T")) return ParseTimeText(Trim(text), std::nullopt);
  text = Trim(text);
  if (text.find(':') <= 2) return ParseTimeText(text, std::nullopt);
  const std::optional<DateText> date = ConsumeDate(text, 6);
  if (!date || date->days > kMostDays || date->days < -kMostDays) return std::nullopt;
  if (text.empty()) return TimestampText{.days = date->days};
  if (!date->has_day || !(ConsumePrefix(text, " ") || ConsumePrefix(text, "T"))) return std::nullopt;
  return ParseTimeText(text, date->days);
}

}  // namespace

std::string FormatDate(int64_t days) {
  const CivilDate date = ToCivilDate(days);
  if (date.year < 0) return fmt::format("-{:04}-{:02}-{:02}", -date.year, date.month, date.day);
  return fmt::format("{}{:04}-{:02}-{:02}", date.year > 9999 ? "+" : "", date.year, date.month, date.day);
}

std::string FormatTimestamp(int64_t micros, TimeZone zone) {
  // The whole days stay apart, since the local time of the least and greatest timestamps does not fit in 64 bits.
  const int64_t near = std::clamp(micros, -kMostDays * kMicrosPerDay, kMostDays * kMicrosPerDay);
  const int64_t local = FloorModulo(micros, kMicrosPerDay) + (zone.ToLocal(near) - near);
  const int64_t days = FloorDivide(micros, kMicrosPerDay) + FloorDivide(local, kMicrosPerDay);
  const TimeOfDay time = ToTimeOfDay(local);
  std::string text = fmt::format("{} {:02}:{:02}:{:02}", FormatDate(days), time.hour, time.minute, time.second);
  if (time.micros == 0) return text;
  text += fmt::format(".{:06}", time.micros);
  return text.substr(0, text.find_last_not_of('0') + 1);
}

std::optional<int64_t> ParseDate(std::string_view text) {
  text = Trim(text);
  const std::optional<DateText> date = ConsumeDate(text, 7);
  if (!date || date->days != static_cast<int32_t>(date->days)) return std::nullopt;
  const bool ends_well = text.empty() || (date->has_day && (text.front() == ' ' || text.front() == 'T'));
  return ends_well ? std::optional(date->days) : std::nullopt;
}

std::optional<int64_t> ParseTimestamp(std::string_view text, TimeZone zone) {
  const std::optional<TimestampText> parts = ParseTimestampText(text);
  if (!parts) return std::nullopt;
  zone = parts->zone.value_or(zone);
  // A time alone means today.
  const int64_t days = parts->days ? *parts->days : FloorDivide(zone.ToLocal(NowMicros()), kMicrosPerDay);
  return zone.ToInstant((days * kMicrosPerDay) + parts->time);
}

std::optional<int64_t> ParseTimestampNtz(std::string_view text) {
  const std::optional<TimestampText> parts = ParseTimestampText(text);
  if (!parts || !parts->days) return std::nullopt;
  return (*parts->days * kMicrosPerDay) + parts->time;
}

std::optional<NamedTime> ParseNamedTime(std::string_view text) {
  text = Trim(text);
  for (size_t index = 0; index < kNamedTimes.size(); ++index) {
    const std::string_view word = kNamedTimes.at(index);
    if (!EqualsIgnoreCase(text.substr(0, word.size()), word)) continue;
    const auto named = static_cast<NamedTime>(index);
    const std::string_view zone = text.substr(word.size());
    const bool is_one_word = !zone.empty() && std::isalpha(static_cast<unsigned char>(zone.front())) != 0;
    if (zone.empty() || (named != NamedTime::kNow && !is_one_word && TimeZone::Find(Trim(zone)))) return named;
  }
  return std::nullopt;
}

std::optional<BareTime> ParseBareTime(std::string_view text) {
  const bool is_marked = ConsumePrefix(text, "T");
  text = Trim(text);
  if (!is_marked && text.substr(0, 3).find(':') == std::string_view::npos) return std::nullopt;
  const std::optional<TimestampText> parts = ParseTimeText(text, std::nullopt);
  return parts ? std::optional(BareTime{.text = text, .zone = parts->zone}) : std::nullopt;
}

}  // namespace mlv
