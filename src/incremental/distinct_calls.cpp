#include <algorithm>

#include "base/append.h"
#include "incremental/partial_aggregates.h"
#include "plan/functions/function.h"
#include "plan/functions/resolve.h"
#include "plan/transform.h"

namespace mlv::incremental {
namespace {

bool IsDistinctCall(const plan::ExpressionPtr& call) { return call->As<plan::AggregateCall>()->distinct; }

/// Whether the call can be computed from the distinct pairs of key and value. Such functions ignore NULL, and take two
/// values for equal exactly if grouping does.
bool IsOverDistinctPairs(const plan::ExpressionPtr& call) {
  const auto& aggregate = std::get<plan::AggregateCall>(call->node);
  return aggregate.call.function->partials != plan::Partials::kNone && aggregate.argument_count == 1 &&
         aggregate.order.empty() && !call->children[0]->type.IsFloating();
}

/// Returns a plan with the keys and the result of one DISTINCT call.
plan::PlanPtr OverDistinctPairs(const plan::PlanPtr& input, const plan::Expressions& keys,
                                const plan::ExpressionPtr& call, const ReplaceAggregate& replace) {
  plan::AggregateCall plain = std::get<plan::AggregateCall>(call->node);
  plan::ExpressionPtr value = call->children[0];
  if (plain.has_filter) value = plan::MakeIf(call->children.back(), value, plan::MakeNull(value->type));
  plain.distinct = plain.has_filter = false;
  const std::vector<std::string> names(keys.size() + 1, "value");
  const plan::PlanPtr pairs = replace(plan::MakeDistinct(plan::MakeProject(input, Concatenate(keys, {value}), names)));
  plan::Expressions columns = plan::MakeReferences(pairs->columns);
  const plan::ExpressionPtr result = plan::MakeExpression(plain, call->type, {columns.back()});
  columns.pop_back();
  return replace(plan::MakeAggregate(pairs, std::move(columns), {result}));
}

/// Joins the parts on their keys. Every part starts with the keys, and has one row for each group.
plan::PlanPtr JoinOnGroups(const std::vector<plan::PlanPtr>& parts, size_t key_count) {
  plan::PlanPtr joined = parts[0];
  for (size_t part = 1; part < parts.size(); ++part) {
    plan::Expressions terms;
    for (size_t key = 0; key < key_count; ++key)
      terms.push_back(plan::MakeCall("<=>", plan::MakeReferences({parts[0]->columns[key], parts[part]->columns[key]})));
    joined = plan::MakeJoin(plan::JoinKind::kInner, joined, parts[part], plan::MakeConjunction(std::move(terms)));
  }
  return joined;
}

}  // namespace

plan::PlanPtr WithoutDistinctCalls(const plan::PlanPtr& node, const ReplaceAggregate& replace) {
  const auto* aggregate = node->As<plan::Aggregate>();
  if (aggregate == nullptr || !aggregate->grouping_sets.empty() ||
      std::ranges::any_of(plan::ExpressionsOf(*node), plan::HasSubquery)) {
    return nullptr;
  }
  plan::Expressions plain = aggregate->aggregates;
  const auto can_be_planned = [](const plan::ExpressionPtr& call) {
    return !IsDistinctCall(call) || IsOverDistinctPairs(call);
  };
  if (!std::ranges::all_of(plain, can_be_planned) || std::erase_if(plain, IsDistinctCall) == 0) return nullptr;

  const size_t key_count = aggregate->keys.size();
  std::vector<plan::PlanPtr> parts;
  if (!plain.empty()) parts.push_back(replace(plan::MakeAggregate(node->inputs[0], aggregate->keys, plain)));
  plan::Columns results;
  size_t next_plain = key_count;
  for (const plan::ExpressionPtr& call : aggregate->aggregates) {
    if (IsDistinctCall(call)) parts.push_back(OverDistinctPairs(node->inputs[0], aggregate->keys, call, replace));
    results.push_back(IsDistinctCall(call) ? parts.back()->columns.back() : parts[0]->columns[next_plain++]);
  }
  const plan::Columns keys(parts[0]->columns.begin(), parts[0]->columns.begin() + std::ssize(aggregate->keys));
  return plan::MakePlan(plan::Project{plan::MakeReferences(Concatenate(keys, results))}, node->columns,
                        {JoinOnGroups(parts, key_count)});
}

}  // namespace mlv::incremental
