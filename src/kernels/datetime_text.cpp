#include "base/datetime_text.h"

#include <fmt/format.h>

#include "base/calendar.h"
#include "base/datetime_pattern.h"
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

class FormatDatetime {
 public:
  explicit FormatDatetime(const KernelCall& call) : zone_(call.zone) {}

  std::string operator()(const Arguments& arguments) {
    return FormatWithPattern(pattern_(arguments.Text(1)), arguments.Integer(0), zone_);
  }

 private:
  TimeZone zone_;
  LastRead<CompileFor<PatternUse::kFormat>> pattern_;
};

class ParseDatetime {
 public:
  explicit ParseDatetime(const KernelCall& call) : call_(call) {}

  std::optional<int64_t> operator()(const Arguments& arguments) {
    const std::optional<ParsedDatetime> parsed = ParseWithPattern(pattern_(arguments.Text(1)), arguments.Text(0));
    if (parsed)
      return call_.result.Is(TypeId::kTimestampNtz) ? parsed->local
                                                    : parsed->zone.value_or(call_.zone).ToInstant(parsed->local);
    if (call_.mode != CastMode::kAnsi) return std::nullopt;
    throw Error({.code = ErrorCode::kCannotParseTimestamp,
                 .message = fmt::format("{} is no time of the pattern {}", QuoteString(arguments.Text(0)),
                                        QuoteString(arguments.Text(1))),
                 .hint = "try_to_timestamp and try_to_date give NULL instead."});
  }

 private:
  const KernelCall& call_;
  LastRead<CompileFor<PatternUse::kParse>> pattern_;
};

/// Takes text, the key of a DayWatch and the query's clock. Puts the date before a time of day that has none.
class AddCurrentDate {
 public:
  explicit AddCurrentDate(const KernelCall& call) : zone_(call.zone) {}

  std::string_view operator()(const Arguments& arguments) {
    const std::optional<BareTime> time = ParseBareTime(arguments.Text(0));
    if (!time) return arguments.Text(0);
    const TimeZone zone = time->zone.value_or(zone_);
    const int64_t today = FloorDivide(zone.ToLocal(arguments.Integer(2)), kMicrosPerDay);
    DayWatch::Report(arguments.Text(1), arguments.Integer(2), zone.ToInstant((today + 1) * kMicrosPerDay));
    dated_ = fmt::format("{} {}", FormatDate(today), time->text);
    return dated_;
  }

 private:
  TimeZone zone_;
  std::string dated_;
};

constexpr Kernel kDatetimeTextKernels[] = {
    {"dated", StrictObject<AddCurrentDate>},
    {"format_datetime", StrictObject<FormatDatetime>},
    {"parse_datetime", StrictObject<ParseDatetime>},
    {"try_parse_datetime", StrictObject<ParseDatetime>},
};

}  // namespace

KernelTable DatetimeTextKernels() { return kDatetimeTextKernels; }

}  // namespace mlv::kernels
