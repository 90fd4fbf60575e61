#include "schedule/cron.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/error_code.h"
#include "base/text.h"
#include "base/value_text.h"

namespace mlv::schedule {
namespace {

struct CronField {
  std::string_view name;
  int lowest;
  int highest;
  /// The three-letter name of each number, starting from the lowest.
  std::string_view words;
};

constexpr CronField kMinuteField{"minute", 0, 59, ""};
constexpr CronField kHourField{"hour", 0, 23, ""};
constexpr CronField kDayField{"day of the month", 1, 31, ""};
constexpr CronField kMonthField{"month", 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"};
constexpr CronField kWeekdayField{"weekday", 0, 7, "sun mon tue wed thu fri sat"};

[[noreturn]] void RefuseCron(std::string fault) {
  throw Error({.code = ErrorCode::kInvalidSchedule,
               .message = std::move(fault),
               .hint = "A cron expression has a minute, hour, day, month and weekday, as in '30 6 * * MON-FRI'."});
}

int ParseCronNumber(std::string_view text, const CronField& field) {
  const size_t word = text.size() == 3 ? field.words.find(text) : std::string_view::npos;
  const std::optional<int64_t> number = word != std::string_view::npos
                                            ? std::optional<int64_t>(field.lowest + static_cast<int>(word / 4))
                                            : ParseInteger(text);
  if (number && *number >= field.lowest && *number <= field.highest) return static_cast<int>(*number);
  RefuseCron(fmt::format("{} is not a {} from {} to {}", QuoteString(text), field.name, field.lowest, field.highest));
}

/// Parses `*`, `5` or `1-5`, each with an optional `/step`.
std::bitset<64> ParseCronTerm(std::string_view term, const CronField& field) {
  const std::vector<std::string_view> parts = Split(term, '/');
  const std::vector<std::string_view> ends = Split(parts[0], '-');
  const int64_t step = parts.size() == 1 ? 1 : ParseInteger(parts[1]).value_or(0);
  const bool is_all = parts[0] == "*" || parts[0] == "?";
  const int first = is_all ? field.lowest : ParseCronNumber(ends[0], field);
  int last = is_all || (parts.size() == 2 && ends.size() == 1) ? field.highest : ParseCronNumber(ends.back(), field);
  if (&field == &kWeekdayField && last == 0 && first > 0) last = field.highest;
  if (parts.size() > 2 || ends.size() > 2 || step < 1 || step > field.highest || last < first) {
    RefuseCron(fmt::format("{} is not a range or step for the {}", QuoteString(term), field.name));
  }
  std::bitset<64> allowed;
  for (int64_t number = first; number <= last; number += step) allowed.set(static_cast<size_t>(number));
  return allowed;
}

std::bitset<64> ParseCronField(std::string_view text, const CronField& field) {
  std::bitset<64> allowed;
  for (const std::string_view term : Split(text, ',')) {
    if (&field != &kDayField || term != "l") allowed |= ParseCronTerm(term, field);
  }
  return allowed;
}

std::string WithoutNickname(std::string_view expression) {
  static const std::map<std::string, std::string> kNicknames{
      {"@hourly", "0 * * * *"},  {"@daily", "0 0 * * *"},  {"@midnight", "0 0 * * *"}, {"@weekly", "0 0 * * 0"},
      {"@monthly", "0 0 1 * *"}, {"@yearly", "0 0 1 1 *"}, {"@annually", "0 0 1 1 *"}};
  std::string text = ToLower(Trim(expression));
  std::ranges::replace(text, '\t', ' ');
  const auto found = kNicknames.find(text);
  return found == kNicknames.end() ? text : found->second;
}

}  // namespace

bool Cron::Allows(CivilDate date, int weekday) const {
  const bool is_day =
      days[static_cast<size_t>(date.day)] || (has_last_day && date.day == DaysInMonth(date.year, date.month));
  const bool is_weekday = weekdays[static_cast<size_t>(weekday)];
  return months[static_cast<size_t>(date.month)] && (takes_either_day ? is_day || is_weekday : is_day && is_weekday);
}

Cron ParseCron(std::string_view expression) {
  const std::string text = WithoutNickname(expression);
  std::vector<std::string_view> fields = Split(text, ' ');
  std::erase(fields, "");
  if (fields.size() != 5)
    RefuseCron(fmt::format("{} has {}, not 5", QuoteString(expression), Counted(std::ssize(fields), "field")));
  const auto is_given = [](std::string_view field) { return !field.starts_with('*') && field != "?"; };
  Cron cron{.minutes = ParseCronField(fields[0], kMinuteField),
            .hours = ParseCronField(fields[1], kHourField),
            .days = ParseCronField(fields[2], kDayField),
            .months = ParseCronField(fields[3], kMonthField),
            .weekdays = ParseCronField(fields[4], kWeekdayField),
            .has_last_day = fields[2].find('l') != std::string_view::npos,
            .takes_either_day = is_given(fields[2]) && is_given(fields[4])};
  if (cron.weekdays[0]) cron.weekdays.set(7);
  return cron;
}

}  // namespace mlv::schedule
