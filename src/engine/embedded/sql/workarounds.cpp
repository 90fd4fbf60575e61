#include "engine/embedded/sql/workarounds.h"

#include "engine/embedded/sql/exists_joins.h"
#include "engine/embedded/sql/guards.h"
#include "engine/embedded/sql/window_rewrites.h"
#include "plan/transform.h"

namespace mlv::engine {
namespace {

/// DuckDB moves a filter such as `rand() < 0.1` below DISTINCT and into both sides of EXCEPT, where it draws for other
/// rows. It leaves a random column where it is, so the random terms become one.
plan::PlanPtr DrawBeforeFiltering(const plan::PlanPtr& node, const plan::Filter& filter) {
  plan::Expressions fixed;
  plan::Expressions random;
  for (const plan::ExpressionPtr& term : plan::SplitConjunction(filter.predicate)) {
    (plan::AnyOf(term, IsRandomCall) ? random : fixed).push_back(term);
  }
  if (random.empty()) return JoinForExists(node);
  const plan::Column is_drawn = plan::NewColumn("is_drawn", TypeId::kBoolean);
  const plan::PlanPtr candidates = plan::MakeFilter(node->inputs[0], plan::MakeConjunction(std::move(fixed)));
  const plan::PlanPtr drawn = plan::MakeExtension(candidates, {plan::MakeConjunction(std::move(random))}, {is_drawn});
  return plan::MakeSelection(plan::MakeFilter(drawn, plan::MakeReference(is_drawn)), node->columns);
}

}  // namespace

plan::PlanPtr WithWorkarounds(const plan::PlanPtr& plan) {
  const auto rule = [](const plan::PlanPtr&, const plan::PlanPtr& node) {
    if (const auto* filter = node->As<plan::Filter>()) return DrawBeforeFiltering(node, *filter);
    return node->As<plan::Window>() != nullptr ? RewriteWindow(node) : node;
  };
  return plan::PlanTransform(rule).Apply(plan);
}

}  // namespace mlv::engine
