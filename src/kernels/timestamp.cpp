#include <fmt/format.h>

#include <cmath>

#include "base/calendar.h"
#include "base/error_code.h"
#include "kernels/clock_arithmetic.h"
#include "kernels/last_read.h"
#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

int64_t MicrosOfDay(const Arguments& arguments) {
  return FloorModulo(ZoneOfArgument(arguments.call(), 0).ToLocal(arguments.Integer(0)), kMicrosPerDay);
}

/// Takes the year, month, day, hour, minute, seconds with six decimals, and perhaps a zone.
class MakeTimestamp {
 public:
  explicit MakeTimestamp(const KernelCall& call) : zone_(call.result.Is(TypeId::kTimestamp) ? call.zone : TimeZone()) {}

  std::optional<int64_t> operator()(const Arguments& arguments) {
    const auto part = [&](size_t index) { return static_cast<int>(arguments.Integer(index)); };
    const auto is_within = [&](size_t index, int64_t most) {
      return arguments.Integer(index) >= 0 && arguments.Integer(index) <= most;
    };
    const CivilDate date{.year = part(0), .month = part(1), .day = part(2)};
    const TimeZone zone = arguments.size() > 6 ? named_zone_(arguments.Text(6)) : zone_;
    // Exactly 60 seconds are the start of the next minute.
    if (!IsValid(date) || !is_within(3, 23) || !is_within(4, 59) || !is_within(5, kMicrosPerMinute)) {
      return arguments.call().Refuse(ErrorCode::kDatetimeOutOfBounds,
                                     fmt::format("there is no time {}-{}-{} {}:{}:{}", date.year, date.month, date.day,
                                                 part(3), part(4), FormatDecimal(arguments.Unscaled(5), 6)));
    }
    const int64_t time = ToMicros({.hour = part(3), .minute = part(4)}) + arguments.Integer(5);
    const std::optional<int64_t> local =
        RequireInRange(FitTimestamp((Int128{ToDays(date)} * kMicrosPerDay) + time), arguments.call());
    return local ? std::optional(zone.ToInstant(*local)) : std::nullopt;
  }

 private:
  TimeZone zone_;
  LastRead<TimeZone::Get> named_zone_;
};

/// Takes the zone whose clocks show a time, the zone whose clocks to read, and the time.
class ConvertZone {
 public:
  int64_t operator()(const Arguments& arguments) {
    return target_(arguments.Text(1)).ToLocal(source_(arguments.Text(0)).ToInstant(arguments.Integer(2)));
  }

 private:
  LastRead<TimeZone::Get> source_;
  LastRead<TimeZone::Get> target_;
};

/// Takes a timestamp, a number of units, and the months or else the microseconds in a unit.
std::optional<int64_t> AddUnits(const Arguments& arguments) {
  const TimeZone zone = ZoneOfArgument(arguments.call(), 0);
  const Int128 amount = arguments.Unscaled(1) * arguments.Integer(2);
  if (arguments.type(2).Is(TypeId::kYearMonthInterval))
    return RequireInRange(ShiftByMonths(arguments.Integer(0), amount, zone), arguments.call());
  // Unlike an interval of 24 hours, 24 units of an hour are no day on the clock.
  const bool counts_days = arguments.Integer(2) >= kMicrosPerDay;
  return RequireInRange(ShiftByMicros(arguments.Integer(0), amount, counts_days ? zone : TimeZone()), arguments.call());
}

int64_t MonthNumber(CivilDate date) { return (int64_t{date.year} * 12) + date.month; }

int64_t WholeMonthsBetween(int64_t start, int64_t end) {
  const int64_t start_day = FloorDivide(start, kMicrosPerDay);
  const CivilDate first = ToCivilDate(start_day);
  const CivilDate last = ToCivilDate(start_day + ((end - start) / kMicrosPerDay));
  return (((MonthNumber(last) - MonthNumber(first)) * 32) + last.day - first.day) / 32;
}

/// Takes two timestamps and the months or else the microseconds in a unit.
int64_t CountUnits(const Arguments& arguments) {
  const int64_t start = arguments.call().zone.ToLocal(arguments.Integer(0));
  const int64_t end = arguments.call().zone.ToLocal(arguments.Integer(1));
  const bool counts_months = arguments.type(2).Is(TypeId::kYearMonthInterval);
  return static_cast<int64_t>((counts_months ? WholeMonthsBetween(start, end) : Int128{end} - start) /
                              arguments.Integer(2));
}

double MonthsBetween(const Arguments& arguments) {
  struct Moment {
    CivilDate date;
    bool ends_month;
    int64_t seconds_into_month;
  };
  const auto read = [&](size_t index) {
    const TimeZone zone = arguments.call().zone;
    const int64_t days = FloorDivide(zone.ToLocal(arguments.Integer(index)), kMicrosPerDay);
    const CivilDate date = ToCivilDate(days);
    const int64_t time = arguments.Integer(index) - zone.ToInstant(days * kMicrosPerDay);
    return Moment{date, date.day == DaysInMonth(date.year, date.month),
                  ((date.day * kMicrosPerDay) + time) / kMicrosPerSecond};
  };
  const Moment end = read(0);
  const Moment start = read(1);
  const auto whole = static_cast<double>(MonthNumber(end.date) - MonthNumber(start.date));
  if (end.date.day == start.date.day || (end.ends_month && start.ends_month)) return whole;
  constexpr double kSecondsPerMonth = 31 * 24 * 3600;
  const double months =
      whole + (static_cast<double>(end.seconds_into_month - start.seconds_into_month) / kSecondsPerMonth);
  return arguments.Boolean(2) ? std::floor((months * 1e8) + 0.5) / 1e8 : months;
}

template <int64_t UnitMicros>
int64_t UnitsSinceEpoch(const Arguments& arguments) {
  return FloorDivide(arguments.Integer(0), UnitMicros);
}

std::optional<int64_t> TimestampOfMillis(const Arguments& arguments) {
  return RequireInRange(FitTimestamp(arguments.Unscaled(0) * kMicrosPerMilli), arguments.call());
}

std::optional<int64_t> TimestampOfMicros(const Arguments& arguments) {
  return RequireInRange(FitTimestamp(arguments.Unscaled(0)), arguments.call());
}

std::optional<int64_t> TimestampOfSeconds(const Arguments& arguments) {
  if (arguments.type(0).IsFloating()) {
    if (!std::isfinite(arguments.Floating(0))) return std::nullopt;
    const double micros = std::clamp(arguments.Floating(0) * kMicrosPerSecond, -1e19, 1e19);
    return RequireInRange(FitTimestamp(static_cast<Int128>(micros)), arguments.call());
  }
  const int scale = arguments.type(0).scale();
  if (scale > 6 && arguments.Unscaled(0) % PowerOfTen(scale - 6) != 0) {
    throw Error(ErrorCode::kNumericOutOfRange,
                FormatDecimal(arguments.Unscaled(0), scale) + " seconds are not whole microseconds");
  }
  const std::optional<Int128> micros = Rescale(arguments.Unscaled(0), scale, 20, 6);
  return RequireInRange(micros ? FitTimestamp(*micros) : std::nullopt, arguments.call());
}

constexpr Kernel kTimestampKernels[] = {
    {"micros_of_day", Strict<MicrosOfDay>, Raises::kNever},
    {"make_timestamp", StrictObject<MakeTimestamp>},
    {"try_make_timestamp", StrictObject<MakeTimestamp>},
    {"convert_zone", StrictObject<ConvertZone>, Raises::kForLaterArguments},
    {"add_units", Strict<AddUnits>},
    {"count_units", Strict<CountUnits>},
    {"months_between", Strict<MonthsBetween>},
    {"unix_seconds", Strict<UnitsSinceEpoch<kMicrosPerSecond>>},
    {"unix_millis", Strict<UnitsSinceEpoch<kMicrosPerMilli>>},
    {"timestamp_seconds", Strict<TimestampOfSeconds>},
    {"timestamp_millis", Strict<TimestampOfMillis>},
    {"timestamp_micros", Strict<TimestampOfMicros>},
};

}  // namespace

KernelTable TimestampKernels() { return kTimestampKernels; }

}  // namespace mlv::kernels
