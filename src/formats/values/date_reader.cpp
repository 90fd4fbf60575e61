#include "formats/values/date_reader.h"

#include <algorithm>
#include <array>

#include "base/calendar.h"
#include "base/scanning.h"

namespace mlv::formats {
namespace {

/// Consumes a number. Returns -1 if it has too few digits.
int TakeField(std::string_view& text, size_t fewest, size_t most) {
  return static_cast<int>(ConsumeNumber(text, fewest, most).value_or(-1));
}

bool IsLetter(char byte) { return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z'; }

/// Consumes a month's English name or its first three letters, and returns its number. Returns 0 for anything else.
int TakeMonthName(std::string_view& text) {
  static constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                            "may",       "june",     "july",     "august",
                                                            "september", "october",  "november", "december"};
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, IsLetter));
  const auto* month = std::ranges::find_if(kMonths, [&](std::string_view name) {
    return std::ranges::equal(word, word.size() == 3 ? name.substr(0, 3) : name, {},
                              [](char byte) { return byte | 0x20; });
  });
  if (month == kMonths.end()) return 0;
  text.remove_prefix(word.size());
  return static_cast<int>(month - kMonths.begin()) + 1;
}

CivilDate TakeMonthFirstDate(std::string_view& text) {
  const int month = TakeMonthName(text);
  if (month == 0 || !ConsumePrefix(text, " ")) return {.year = 0};
  const int day = TakeField(text, 1, 2);
  ConsumePrefix(text, ",");
  return {ConsumePrefix(text, " ") ? TakeField(text, 4, 4) : 0, month, day};
}

/// Consumes a date without checking its fields. The year is below 1 if the text has no known form.
CivilDate TakeDate(std::string_view& text, DateOrder order, bool& needs_order) {
  if (!IsDigit(text[0])) return TakeMonthFirstDate(text);
  const size_t size = text.size();
  const int first = TakeField(text, 1, 4);
  const size_t first_digits = size - text.size();
  const std::string_view mark = text.substr(0, 1);
  if (mark != "-" && mark != "/" && mark != "." && mark != " ") return {.year = 0};
  text.remove_prefix(1);
  const bool is_named = !text.empty() && IsLetter(text[0]);
  const int second = is_named ? TakeMonthName(text) : TakeField(text, 1, 2);
  if (!ConsumePrefix(text, mark) || (mark == " " && !is_named)) return {.year = 0};
  // With points and single digits, it is more likely a version.
  if (first_digits == 4) return {mark == "." && size < 10 ? 0 : first, second, TakeField(text, 1, 2)};
  const int year = first_digits <= 2 ? TakeField(text, 4, 4) : 0;
  // Codes such as 10-12-0001 have the same form.
  if (year < 1000) return {.year = 0};
  needs_order = !is_named;
  return is_named || order == DateOrder::kDayFirst ? CivilDate{year, second, first} : CivilDate{year, first, second};
}

bool TakeHalfOfDay(std::string_view& text, int& hour) {
  std::string_view rest = text;
  if (!ConsumePrefix(rest, " ")) ConsumePrefix(rest, "\u202F");
  const bool is_afternoon = ConsumePrefix(rest, "PM") || ConsumePrefix(rest, "pm");
  if (!is_afternoon && !ConsumePrefix(rest, "AM") && !ConsumePrefix(rest, "am")) return true;
  if (hour < 1 || hour > 12) return false;
  hour = (hour % 12) + (is_afternoon ? 12 : 0);
  text = rest;
  return true;
}

bool IsOnClock(const TimeOfDay& time) {
  return std::min({time.hour, time.minute, time.second}) >= 0 && time.hour < 24 && time.minute < 60 && time.second < 60;
}

bool TakeTime(std::string_view& text, DateText& date) {
  TimeOfDay time{.hour = TakeField(text, 1, 2)};
  time.minute = ConsumePrefix(text, ":") ? TakeField(text, 2, 2) : -1;
  if (ConsumePrefix(text, ":")) {
    time.second = TakeField(text, 2, 2);
    if (ConsumePrefix(text, ".") || ConsumePrefix(text, ",")) {
      std::string_view digits = ConsumeDigits(text);
      if (digits.empty()) return false;
      date.is_cut = digits.find_first_not_of('0', 6) != std::string_view::npos;
      time.micros = ConsumeMicros(digits);
    }
  }
  if (!text.empty() && !TakeHalfOfDay(text, time.hour)) return false;
  date.local += ToMicros(time);
  date.has_time = true;
  return IsOnClock(time);
}

std::optional<int64_t> ReadOffset(std::string_view text) {
  ConsumePrefix(text, " ");
  if (text == "Z" || text == "UTC" || text == "GMT") return 0;
  if (!text.starts_with('+') && !text.starts_with('-')) return std::nullopt;
  const int sign = ConsumeSign(text) ? -1 : 1;
  const int hours = TakeField(text, 2, 2);
  const int minutes = ConsumePrefix(text, ":") || !text.empty() ? TakeField(text, 2, 2) : 0;
  if (hours < 0 || hours > 18 || minutes < 0 || minutes > 59 || !text.empty()) return std::nullopt;
  return sign * ((hours * kMicrosPerHour) + (minutes * kMicrosPerMinute));
}

/// A fast path for "2024-05-17" and "2024-05-17 08:30:00", which are most dates.
std::optional<DateText> ScanPlainDate(std::string_view text) {
  const bool has_time = text.size() == 19 && (text[10] == ' ' || text[10] == 'T') && text[13] == ':' && text[16] == ':';
  if ((!has_time && text.size() != 10) || text[4] != '-' || text[7] != '-') return std::nullopt;
  constexpr int kNoDigits = 10'000;
  const auto pair = [text](size_t at) {
    return IsDigit(text[at]) && IsDigit(text[at + 1]) ? ((text[at] - '0') * 10) + (text[at + 1] - '0') : kNoDigits;
  };
  const CivilDate day{(pair(0) * 100) + pair(2), pair(5), pair(8)};
  const TimeOfDay time = has_time ? TimeOfDay{pair(11), pair(14), pair(17)} : TimeOfDay();
  if (day.year < 1 || day.year >= kNoDigits || !IsValid(day) || !IsOnClock(time)) return std::nullopt;
  return DateText{.local = (ToDays(day) * kMicrosPerDay) + ToMicros(time), .has_time = has_time};
}

std::optional<DateText> ScanDate(std::string_view text, DateOrder order) {
  constexpr size_t kShortestDate = 8;
  if (text.size() < kShortestDate) return std::nullopt;
  DateText date;
  const CivilDate day = TakeDate(text, order, date.needs_order);
  if (day.year < 1 || !IsValid(day)) return std::nullopt;
  date.local = ToDays(day) * kMicrosPerDay;
  if (text.empty()) return date;
  if (!ConsumePrefix(text, " ") && !ConsumePrefix(text, "T") && !ConsumePrefix(text, ", ")) return std::nullopt;
  if (!TakeTime(text, date)) return std::nullopt;
  if (text.empty()) return date;
  date.offset = ReadOffset(text);
  return date.offset ? std::optional(date) : std::nullopt;
}

std::optional<DateOrder> OrderOfPattern(std::string_view pattern) {
  const size_t day = pattern.find('d');
  const size_t month = pattern.find('M');
  if (std::max(day, month) > pattern.find('y') || pattern.find("MMM") != std::string_view::npos) return std::nullopt;
  if (std::max(day, month) == std::string_view::npos) return std::nullopt;
  return day < month ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
}

}  // namespace

DateReader::DateReader(const ReadOptions& options)
    : date_pattern_(CompileDatetimePattern(options.date_format, PatternUse::kParse)),
      timestamp_pattern_(CompileDatetimePattern(options.timestamp_format, PatternUse::kParse)),
      order_(options.date_order),
      zone_(TimeZone::Get(options.time_zone)) {
  if (!order_) order_ = OrderOfPattern(options.date_format);
  if (!order_) order_ = OrderOfPattern(options.timestamp_format);
}

std::optional<DateText> DateReader::Read(std::string_view text, DateOrder order) const {
  if (const auto date = date_pattern_.empty() ? std::nullopt : ParseWithPattern(date_pattern_, text)) {
    return DateText{.local = date->local - FloorModulo(date->local, kMicrosPerDay)};
  }
  if (const auto time = timestamp_pattern_.empty() ? std::nullopt : ParseWithPattern(timestamp_pattern_, text)) {
    DateText date{.local = time->local, .has_time = true};
    if (time->zone) date.offset = time->local - time->zone->ToInstant(time->local);
    return date;
  }
  if (const std::optional<DateText> date = ScanPlainDate(text)) return date;
  return ScanDate(text, order_.value_or(order));
}

}  // namespace mlv::formats
