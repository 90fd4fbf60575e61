#include "report/period.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/calendar.h"
#include "base/datetime_text.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/value_text.h"
#include "report/wording.h"

namespace mlv::report {
namespace {

enum class PeriodEnd : uint8_t { kSince, kUntil };

constexpr std::string_view kDayShape = "0000-00-00";

// Spark's casts alone would take "7" or "2026" for a year, and ignore what follows a date.
bool StartsWithDay(std::string_view text) {
  return std::ranges::equal(text.substr(0, kDayShape.size()), kDayShape,
                            [](char actual, char shape) { return shape == '0' ? IsDigit(actual) : actual == shape; });
}

std::optional<int64_t> MicrosOfUnit(char unit) {
  if (unit == 'h') return kMicrosPerHour;
  if (unit == 'd') return kMicrosPerDay;
  if (unit == 'w') return 7 * kMicrosPerDay;
  return std::nullopt;
}

std::optional<int64_t> ParseSpanAgo(std::string_view text, int64_t now_micros) {
  if (text.empty() || !IsDigit(text.front())) return std::nullopt;
  const std::optional<int64_t> unit = MicrosOfUnit(text.back());
  const std::optional<int64_t> count = ParseInteger(text.substr(0, text.size() - 1));
  if (!unit || !count) return std::nullopt;
  return *count > now_micros / *unit ? 0 : now_micros - (*count * *unit);
}

std::optional<int64_t> ParseInstant(std::string_view text, PeriodEnd end, int64_t now_micros) {
  if (!StartsWithDay(text)) return ParseSpanAgo(text, now_micros);
  if (text.size() > kDayShape.size()) return ParseTimestamp(text);
  const std::optional<int64_t> day = ParseDate(text);
  if (!day) return std::nullopt;
  return (*day + (end == PeriodEnd::kUntil ? 1 : 0)) * kMicrosPerDay;
}

int64_t RequireInstant(const std::string& text, PeriodEnd end, int64_t now_micros) {
  if (const std::optional<int64_t> instant = ParseInstant(Trim(text), end, now_micros)) return *instant;
  throw Error({.code = ErrorCode::kUsage,
               .message = fmt::format("the {} of the period, {}, is not a date",
                                      end == PeriodEnd::kSince ? "start" : "end", Quote(text)),
               .hint = "Give a day such as 2026-05-01, a time such as '2026-05-01 08:30', or a span back from now "
                       "such as 12h, 7d or 4w."});
}

}  // namespace

Period ParsePeriod(const std::optional<std::string>& since, const std::optional<std::string>& until,
                   int64_t now_micros) {
  const int64_t end = until ? RequireInstant(*until, PeriodEnd::kUntil, now_micros) : now_micros;
  const int64_t start = since ? RequireInstant(*since, PeriodEnd::kSince, now_micros)
                              : std::min(end, now_micros) - (kDefaultDays * kMicrosPerDay);
  if (start >= end) {
    throw Error({.code = ErrorCode::kUsage,
                 .message = fmt::format("the period would start at {} and end at {} UTC", FormatMinute(start),
                                        FormatMinute(end)),
                 .hint = "Its start must come before its end, which by default is now."});
  }
  return {.from_micros = start, .until_micros = end, .is_default = !since && !until};
}

}  // namespace mlv::report
