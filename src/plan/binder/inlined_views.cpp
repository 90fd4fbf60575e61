#include "plan/binder/inlined_views.h"

#include "plan/volatility.h"

namespace mlv::plan {

PlanPtr InlinedViews::PlanOf(const InlineView& view, const std::function<PlanPtr()>& bind) {
  constexpr int kMostViewsBoundAgain = 12;
  const std::pair key(view.name, view.query);
  const int bound_before = views_bound_++;
  if (const auto known = shared_.find(key); known != shared_.end()) return MakeCopy(known->second);
  PlanPtr plan = bind();
  // Each use of a view draws its own random values.
  if (views_bound_ - bound_before <= kMostViewsBoundAgain || VolatilityOf(plan) == Volatility::kRandom) return plan;
  return MakeCopy(shared_[key] = plan);
}

}  // namespace mlv::plan
