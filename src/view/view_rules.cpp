#include "view/view_rules.h"

#include <algorithm>

#include "plan/functions/resolve.h"
#include "plan/transform.h"
#include "plan/volatility.h"

namespace mlv::view {
namespace {

bool ReadsClock(const ViewRule& rule) {
  const auto varies = [](const auto& part) { return plan::VolatilityOf(part) != plan::Volatility::kImmutable; };
  if (const auto* key = std::get_if<ForeignKey>(&rule.test)) return key->parent && varies(key->parent);
  const auto* check = std::get_if<plan::BoundCheck>(&rule.test);
  return check != nullptr && (varies(check->condition) || std::ranges::any_of(check->aggregates, varies));
}

}  // namespace

bool BoundRules::HasCheckThat(MismatchAction action) const {
  return std::ranges::count(checks, action, &engine::RowCheck::action) > 0;
}

plan::ExpressionPtr BoundRules::IsKept() const {
  plan::Expressions terms;
  for (const engine::RowCheck& check : checks) {
    if (check.action == MismatchAction::kDrop) terms.push_back(plan::MakeCall("not", {engine::Violates(check)}));
  }
  return plan::MakeConjunction(std::move(terms));
}

bool BoundRules::ViewRulesReadClock() const { return std::ranges::any_of(on_view, ReadsClock); }

}  // namespace mlv::view
