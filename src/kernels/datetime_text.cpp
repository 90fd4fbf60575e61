#include "base/datetime_text.h"

#include <fmt/format.h>

#include "base/calendar.h"
#include "base/datetime_pattern.h"
#include "base/error_code.h"
#include "base/text.h"
#include "kernels/day_watch.h"
#include "kernels/last_read.h"
#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

template <PatternUse Use>
DatetimePattern CompileFor(std::string_view pattern) {
  return CompileDatetimePattern(pattern, Use);
}

std::string FormatDatetime(const Arguments& arguments, const DatetimePattern& pattern) {
  return FormatWithPattern(pattern, arguments.Integer(0), arguments.call().zone);
}

std::optional<int64_t> ParseDatetime(const Arguments& arguments, const DatetimePattern& pattern) {
  const KernelCall& call = arguments.call();
  if (const std::optional<ParsedDatetime> parsed = ParseWithPattern(pattern, arguments.Text(0))) {
    if (call.result.Is(TypeId::kTimestampNtz)) return parsed->local;
    return parsed->zone.value_or(call.zone).ToInstant(parsed->local);
  }
  if (call.mode != CastMode::kAnsi) return std::nullopt;
  throw Error({.code = ErrorCode::kCannotParseTimestamp,
               .message = fmt::format("{} is no time of the pattern {}", QuoteString(arguments.Text(0)),
                                      QuoteString(arguments.Text(1))),
               .hint = "try_to_timestamp and try_to_date give NULL instead."});
}

/// Takes text, the key of a DayWatch and the query's clock. Puts the date before a time of day that has none.
class AddCurrentDate {
 public:
  std::string_view operator()(const Arguments& arguments) {
    const std::optional<BareTime> time = ParseBareTime(arguments.Text(0));
    if (!time) return arguments.Text(0);
    const TimeZone zone = time->zone.value_or(arguments.call().zone);
    const int64_t today = FloorDivide(zone.ToLocal(arguments.Integer(2)), kMicrosPerDay);
    DayWatch::Report(*arguments.call().objects, arguments.Text(1), arguments.Integer(2),
                     zone.ToInstant((today + 1) * kMicrosPerDay));
    dated_ = fmt::format("{} {}", FormatDate(today), time->text);
    return dated_;
  }

 private:
  std::string dated_;
};

constexpr Kernel kDatetimeTextKernels[] = {
    {"dated", StrictObject<AddCurrentDate>, Raises::kNever},
    {"format_datetime", StrictWithParsed<1, CompileFor<PatternUse::kFormat>, FormatDatetime>,
     Raises::kForLaterArguments},
    {"parse_datetime", StrictWithParsed<1, CompileFor<PatternUse::kParse>, ParseDatetime>},
    {"try_parse_datetime", StrictWithParsed<1, CompileFor<PatternUse::kParse>, ParseDatetime>},
};

}  // namespace

KernelTable DatetimeTextKernels() { return kDatetimeTextKernels; }

}  // namespace mlv::kernels
