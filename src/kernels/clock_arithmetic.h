#pragma once

#include <cstdint>
#include <optional>

#include "base/decimal.h"
#include "kernels/kernel.h"

// Moves instants as Java's ZonedDateTime does: days and months on the zone's clocks, smaller units on the time line.
namespace mlv::kernels {

/// The session's zone for a TIMESTAMP, and UTC for a TIMESTAMP_NTZ.
TimeZone ZoneOfArgument(const KernelCall& call, size_t argument);

/// The instant at which the zone's clocks show `local`. A repeated time keeps the offset that `origin` has.
int64_t MoveOnClock(int64_t origin, int64_t local, TimeZone zone);

/// FitTimestamp and the two shifts return nothing if the result does not fit in a timestamp.
std::optional<int64_t> FitTimestamp(Int128 micros);
std::optional<int64_t> ShiftByMonths(int64_t instant, Int128 months, TimeZone zone);
std::optional<int64_t> ShiftByMicros(int64_t instant, Int128 micros, TimeZone zone);

/// Throws for an empty result, since datetime overflow is an error even with ANSI mode off. A `try_` kernel gives NULL.
std::optional<int64_t> RequireInRange(std::optional<int64_t> result, const KernelCall& call);

}  // namespace mlv::kernels
