#include "refresh/clock.h"

#include <algorithm>
#include <chrono>

#include "base/time_zone.h"
#include "incremental/clock.h"

namespace mlv::refresh {
namespace {

bool DateHasMoved(const std::set<std::string>& zones, int64_t earlier, int64_t later) {
  return std::ranges::any_of(zones, [&](const std::string& name) {
    const TimeZone zone = TimeZone::Get(name);
    const auto day = [&](int64_t instant) {
      return std::chrono::floor<std::chrono::days>(std::chrono::microseconds(zone.ToLocal(instant)));
    };
    return day(earlier) != day(later);
  });
}

}  // namespace

bool HasClockMoved(const RefreshPlan& plan) {
  const plan::Volatility volatility = plan.bound().volatility;
  if (volatility != plan::Volatility::kDate) return volatility == plan::Volatility::kClock;
  return DateHasMoved(plan.bound().time_zones, plan.record.value().clock_micros, plan.clock_micros);
}

bool CanFollowClock(const view::BoundView& view) {
  const auto reads_clock = [](const engine::RowCheck& check) {
    return plan::VolatilityOf(check.predicate) != plan::Volatility::kImmutable;
  };
  return view.engine == lake::EngineKind::kEmbedded && view.volatility != plan::Volatility::kRandom &&
         std::ranges::none_of(view.rules.checks, reads_clock) && incremental::OnlyFiltersReadClock(view.plan);
}

}  // namespace mlv::refresh
