#include <cmath>

#include "base/calendar.h"
#include "base/error_code.h"
#include "kernels/clock_arithmetic.h"
#include "kernels/decimal_arithmetic.h"
#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

std::optional<int64_t> FitInterval(std::optional<Int128> amount, const KernelCall& call) {
  const TypeId storage = call.result.Is(TypeId::kYearMonthInterval) ? TypeId::kInt : TypeId::kLong;
  if (!amount || WrapIntegral(*amount, storage) != *amount) return RequireInRange(std::nullopt, call);
  return static_cast<int64_t>(*amount);
}

std::optional<int64_t> RoundToInterval(double amount, const KernelCall& call) {
  constexpr double kBeyondAnyInterval = 1e19;
  if (!(std::fabs(amount) < kBeyondAnyInterval)) return RequireInRange(std::nullopt, call);
  return FitInterval(static_cast<Int128>(std::round(amount)), call);
}

DecimalArithmetic IntervalWithNumber(const Arguments& arguments) {
  return {0, arguments.type(1).scale(), DataType::Decimal(20, 0)};
}

std::optional<int64_t> AddIntervals(const Arguments& arguments) {
  return FitInterval(arguments.Unscaled(0) + arguments.Unscaled(1), arguments.call());
}

std::optional<int64_t> MultiplyInterval(const Arguments& arguments) {
  const KernelCall& call = arguments.call();
  if (arguments.type(1).IsFloating())
    return RoundToInterval(static_cast<double>(arguments.Integer(0)) * arguments.Floating(1), call);
  return FitInterval(IntervalWithNumber(arguments).Multiply(arguments.Unscaled(0), arguments.Unscaled(1)), call);
}

std::optional<int64_t> DivideInterval(const Arguments& arguments) {
  const KernelCall& call = arguments.call();
  const bool is_floating = arguments.type(1).IsFloating();
  if (is_floating ? arguments.Floating(1) == 0 : arguments.Unscaled(1) == 0) {
    if (call.mode == CastMode::kTry) return std::nullopt;
    throw Error({.code = ErrorCode::kDivideByZero,
                 .message = "division of an interval by zero",
                 .hint = "try_divide gives NULL instead."});
  }
  if (is_floating) return RoundToInterval(static_cast<double>(arguments.Integer(0)) / arguments.Floating(1), call);
  return FitInterval(IntervalWithNumber(arguments).Divide(arguments.Unscaled(0), arguments.Unscaled(1)), call);
}

std::optional<int64_t> MakeYearMonthInterval(const Arguments& arguments) {
  return FitInterval((arguments.Unscaled(0) * 12) + arguments.Unscaled(1), arguments.call());
}

std::optional<int64_t> MakeDayTimeInterval(const Arguments& arguments) {
  return FitInterval((arguments.Unscaled(0) * kMicrosPerDay) + (arguments.Unscaled(1) * kMicrosPerHour) +
                         (arguments.Unscaled(2) * kMicrosPerMinute) + arguments.Unscaled(3),
                     arguments.call());
}

/// Takes a timestamp and an interval.
std::optional<int64_t> ShiftTimestamp(const Arguments& arguments) {
  const auto shift = arguments.type(1).Is(TypeId::kYearMonthInterval) ? ShiftByMonths : ShiftByMicros;
  return RequireInRange(shift(arguments.Integer(0), arguments.Unscaled(1), ZoneOfArgument(arguments.call(), 0)),
                        arguments.call());
}

std::optional<int64_t> SubtractTimestamps(const Arguments& arguments) {
  const TimeZone zone = ZoneOfArgument(arguments.call(), 0);
  return FitInterval(Int128{zone.ToLocal(arguments.Integer(0))} - zone.ToLocal(arguments.Integer(1)), arguments.call());
}

constexpr Kernel kIntervalKernels[] = {
    {"add_intervals", Strict<AddIntervals>},
    {"try_add_intervals", Strict<AddIntervals>},
    {"multiply_interval", Strict<MultiplyInterval>},
    {"try_multiply_interval", Strict<MultiplyInterval>},
    {"divide_interval", Strict<DivideInterval>},
    {"try_divide_interval", Strict<DivideInterval>},
    {"make_ym_interval", Strict<MakeYearMonthInterval>},
    {"make_dt_interval", Strict<MakeDayTimeInterval>},
    {"shift_timestamp", Strict<ShiftTimestamp>},
    {"try_shift_timestamp", Strict<ShiftTimestamp>},
    {"subtract_timestamps", Strict<SubtractTimestamps>},
};

}  // namespace

KernelTable IntervalKernels() { return kIntervalKernels; }

}  // namespace mlv::kernels
