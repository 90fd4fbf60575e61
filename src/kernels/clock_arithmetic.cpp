#include "kernels/clock_arithmetic.h"

#include <limits>

#include "base/calendar.h"
#include "base/error_code.h"

namespace mlv::kernels {

TimeZone ZoneOfArgument(const KernelCall& call, size_t argument) {
  return call.arguments[argument].Is(TypeId::kTimestamp) ? call.zone : TimeZone();
}

int64_t MoveOnClock(int64_t origin, int64_t local, TimeZone zone) {
  if (zone.is_utc()) return local;
  const int64_t with_same_offset = local - (zone.ToLocal(origin) - origin);
  return zone.ToLocal(with_same_offset) == local ? with_same_offset : zone.ToInstant(local);
}

std::optional<int64_t> FitTimestamp(Int128 micros) {
  // The margin leaves room for any zone's offset.
  constexpr int64_t kMostMicros = std::numeric_limits<int64_t>::max() - (2 * kMicrosPerDay);
  return Absolute(micros) <= kMostMicros ? std::optional(static_cast<int64_t>(micros)) : std::nullopt;
}

std::optional<int64_t> ShiftByMonths(int64_t instant, Int128 months, TimeZone zone) {
  if (Absolute(months) > std::numeric_limits<int32_t>::max()) return std::nullopt;
  const int64_t local = zone.ToLocal(instant);
  const Int128 days = AddMonths(FloorDivide(local, kMicrosPerDay), static_cast<int64_t>(months));
  const std::optional<int64_t> moved = FitTimestamp((days * kMicrosPerDay) + FloorModulo(local, kMicrosPerDay));
  return moved ? std::optional(MoveOnClock(instant, *moved, zone)) : std::nullopt;
}

std::optional<int64_t> ShiftByMicros(int64_t instant, Int128 micros, TimeZone zone) {
  const std::optional<int64_t> on_time_line = FitTimestamp(instant + micros);
  if (!on_time_line || zone.is_utc()) return on_time_line;
  const auto time = static_cast<int64_t>(micros % kMicrosPerDay);
  return MoveOnClock(instant, static_cast<int64_t>(zone.ToLocal(instant) + micros - time), zone) + time;
}

std::optional<int64_t> RequireInRange(std::optional<int64_t> result, const KernelCall& call) {
  if (result || call.mode == CastMode::kTry) return result;
  throw Error(ErrorCode::kArithmeticOverflow, "the result of a calculation does not fit in " + call.result.ToSql());
}

}  // namespace mlv::kernels
