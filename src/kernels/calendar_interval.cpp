#include "base/calendar_interval.h"

#include <algorithm>
#include <cmath>

#include "base/calendar.h"
#include "base/error_code.h"
#include "base/value_text.h"
#include "kernels/clock_arithmetic.h"
#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

CalendarInterval CalendarArgument(const Arguments& arguments, size_t index) {
  return CalendarInterval::Decode(arguments.Text(index));
}

std::optional<std::string> FitCalendar(Int128 months, Int128 days, Int128 micros, const KernelCall& call) {
  if (!FitsIntegral(months, TypeId::kInt) || !FitsIntegral(days, TypeId::kInt) || !FitsIntegral(micros, TypeId::kLong))
    return call.Refuse(ErrorCode::kArithmeticOverflow, "the result of a calculation does not fit in INTERVAL");
  return CalendarInterval{static_cast<int32_t>(months), static_cast<int32_t>(days), static_cast<int64_t>(micros)}
      .Encode();
}

std::optional<std::string> MakeCalendar(const Arguments& arguments) {
  return FitCalendar(
      (arguments.Unscaled(0) * 12) + arguments.Unscaled(1), (arguments.Unscaled(2) * 7) + arguments.Unscaled(3),
      (arguments.Unscaled(4) * kMicrosPerHour) + (arguments.Unscaled(5) * kMicrosPerMinute) + arguments.Unscaled(6),
      arguments.call());
}

std::optional<std::string> AddCalendars(const Arguments& arguments) {
  const CalendarInterval left = CalendarArgument(arguments, 0);
  const CalendarInterval right = CalendarArgument(arguments, 1);
  return FitCalendar(Int128{left.months} + right.months, Int128{left.days} + right.days,
                     Int128{left.micros} + right.micros, arguments.call());
}

std::optional<std::string> NegateCalendar(const Arguments& arguments) {
  const CalendarInterval amount = CalendarArgument(arguments, 0);
  return FitCalendar(-Int128{amount.months}, -Int128{amount.days}, -Int128{amount.micros}, arguments.call());
}

/// Multiplies or divides an interval by a number. A fraction of a month is dropped, and one of a day becomes
/// microseconds.
template <bool kDivides>
std::optional<std::string> ScaleCalendar(const Arguments& arguments) {
  const double number = arguments.Floating(1);
  if (kDivides && number == 0)
    return arguments.call().Refuse(ErrorCode::kDivideByZero, "division of an interval by zero");
  const auto scale = [&](auto part) {
    return kDivides ? static_cast<double>(part) / number : static_cast<double>(part) * number;
  };
  const auto whole = [](double part) {
    return std::isnan(part) ? 0 : static_cast<Int128>(std::clamp(part, -1e30, 1e30));
  };
  const CalendarInterval amount = CalendarArgument(arguments, 0);
  const double days = scale(amount.days);
  const double micros = scale(amount.micros) + ((days - std::trunc(days)) * kMicrosPerDay);
  return FitCalendar(whole(scale(amount.months)), whole(days), whole(std::floor(micros + 0.5)), arguments.call());
}

std::optional<int64_t> MovedByCalendar(std::optional<int64_t> time, const CalendarInterval& amount, TimeZone zone) {
  if (time) time = ShiftByMonths(*time, amount.months, zone);
  if (time) time = ShiftByMicros(*time, Int128{amount.days} * kMicrosPerDay, zone);
  return time ? FitTimestamp(Int128{*time} + amount.micros) : std::nullopt;
}

std::optional<int64_t> ShiftByCalendar(const Arguments& arguments) {
  const KernelCall& call = arguments.call();
  return RequireInRange(MovedByCalendar(arguments.Integer(0), CalendarArgument(arguments, 1), ZoneOfArgument(call, 0)),
                        call);
}

std::optional<int64_t> ShiftDateByCalendar(const Arguments& arguments) {
  const KernelCall& call = arguments.call();
  const CalendarInterval amount = CalendarArgument(arguments, 1);
  if (amount.micros != 0 && call.mode == CastMode::kAnsi)
    throw Error(ErrorCode::kInvalidParameter, "in ANSI mode, hours, minutes or seconds cannot be added to a DATE");
  std::optional<int64_t> time = FitTimestamp(arguments.Unscaled(0) * kMicrosPerDay);
  time = MovedByCalendar(time ? std::optional(call.zone.ToInstant(*time)) : std::nullopt, amount, call.zone);
  return RequireInRange(time ? std::optional(FloorDivide(call.zone.ToLocal(*time), kMicrosPerDay)) : std::nullopt,
                        call);
}

template <auto Part>
int64_t CalendarPart(const Arguments& arguments) {
  return CalendarArgument(arguments, 0).*Part;
}

constexpr Kernel kCalendarIntervalKernels[] = {
    {"make_interval", Strict<MakeCalendar>},
    {"try_make_interval", Strict<MakeCalendar>},
    {"add_calendars", Strict<AddCalendars>},
    {"negate_calendar", Strict<NegateCalendar>},
    {"multiply_calendar", Strict<ScaleCalendar<false>>},
    {"divide_calendar", Strict<ScaleCalendar<true>>},
    {"shift_by_calendar", Strict<ShiftByCalendar>},
    {"shift_date_by_calendar", Strict<ShiftDateByCalendar>},
    {"calendar_months", Strict<CalendarPart<&CalendarInterval::months>>},
    {"calendar_days", Strict<CalendarPart<&CalendarInterval::days>>},
    {"calendar_micros", Strict<CalendarPart<&CalendarInterval::micros>>},
};

}  // namespace

KernelTable CalendarIntervalKernels() { return kCalendarIntervalKernels; }

}  // namespace mlv::kernels
