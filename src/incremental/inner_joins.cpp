#include "incremental/inner_joins.h"

#include <algorithm>
#include <set>

#include "base/append.h"
#include "incremental/keys.h"
#include "incremental/lookup.h"
#include "plan/join_graph.h"
#include "plan/transform.h"

namespace mlv::incremental {
namespace {

void CollectInnerJoins(const plan::PlanPtr& node, InnerJoins& joins) {
  const plan::ExpressionPtr condition = plan::InnerConditionOf(*node);
  if (!condition || plan::HasSubquery(condition)) {
    joins.inputs.push_back(node);
    return;
  }
  for (const plan::PlanPtr& input : node->inputs) CollectInnerJoins(input, joins);
  Append(joins.conditions, plan::SplitConjunction(condition));
}

/// Removes and returns the conditions that read no other columns than `columns`.
plan::Expressions TakeConditionsOver(const plan::Columns& columns, plan::Expressions& conditions) {
  const auto others = std::ranges::stable_partition(
      conditions, [&](const plan::ExpressionPtr& condition) { return plan::IsOver(condition, columns); });
  plan::Expressions taken(conditions.begin(), others.begin());
  conditions.erase(conditions.begin(), others.begin());
  return taken;
}

/// Whether some input can be reached by more than one way, so that one of its keys need never be joined on alone.
bool HasCycle(const InnerJoins& joins) {
  std::set<std::set<size_t>> edges;
  for (const plan::ExpressionPtr& condition : joins.conditions) {
    if (std::set<size_t> ends = plan::InputsRead(condition, joins.inputs); ends.size() == 2)
      edges.insert(std::move(ends));
  }
  return edges.size() >= joins.inputs.size();
}

/// A candidate for the next join: an input that an equality ties to the rows joined so far.
struct NextInput {
  size_t index = 0;
  plan::Expressions key;
  /// The matches per joined row. All counts below the harmless threshold are raised to it, so that they tie.
  double matches = 0;
  int64_t rows = 0;

  std::pair<double, int64_t> Cost() const { return {matches, rows}; }
};

/// Returns the index of the smallest input that an equality ties to the rows joined so far, or else 0. An input that
/// would multiply the rows is put off, since a later one may tie it by a better key. If the joins have a cycle, the
/// number of matches is worth measuring.
size_t ChooseNextInput(const plan::PlanPtr& joined, const InnerJoins& rest, bool has_cycle, Workspace& workspace) {
  const plan::ExpressionPtr condition = plan::MakeConjunction(rest.conditions);
  const auto harmless = static_cast<double>(workspace.thresholds().harmless_matches);
  std::vector<NextInput> candidates;
  for (size_t index = 0; index < rest.inputs.size(); ++index) {
    const plan::PlanPtr& input = rest.inputs[index];
    NextInput next{.index = index, .rows = workspace.CountInputRows(input)};
    for (const KeyPart& part : JoinKeyParts(condition, input->columns, joined->columns))
      next.key.push_back(part.target);
    if (next.key.empty()) continue;
    next.matches = std::max(workspace.CountRowsPerKey(input, next.key), harmless);
    candidates.push_back(std::move(next));
  }
  if (candidates.empty()) return 0;
  std::ranges::stable_sort(candidates, {}, &NextInput::Cost);
  if (!has_cycle || candidates.size() == 1) return candidates[0].index;
  for (NextInput& next : candidates) {
    next.matches = std::max(next.matches, workspace.MeasureRowsPerKey(rest.inputs[next.index], next.key));
    if (next.matches <= harmless) break;
  }
  return std::ranges::min_element(candidates, {}, &NextInput::Cost)->index;
}

plan::PlanPtr TakeInput(InnerJoins& joins, size_t index) {
  plan::PlanPtr input = joins.inputs[index];
  joins.inputs.erase(joins.inputs.begin() + static_cast<ptrdiff_t>(index));
  return input;
}

}  // namespace

std::optional<InnerJoins> AsInnerJoins(const plan::PlanPtr& node) {
  InnerJoins joins;
  CollectInnerJoins(node, joins);
  if (joins.inputs.size() < 2) return std::nullopt;
  std::erase_if(joins.conditions, [](const auto& term) { return plan::AreEquivalent(term, plan::MakeBoolean(true)); });
  for (plan::PlanPtr& input : joins.inputs) {
    plan::Expressions own = TakeConditionsOver(input->columns, joins.conditions);
    if (!own.empty()) input = plan::MakeFilter(input, plan::MakeConjunction(std::move(own)));
  }
  return joins;
}

plan::PlanPtr JoinOutward(InnerJoins joins, size_t first, Workspace& workspace, int hops) {
  const bool has_cycle = HasCycle(joins);
  plan::PlanPtr joined = TakeInput(joins, first);
  while (!joins.inputs.empty()) {
    const plan::PlanPtr next = TakeInput(joins, ChooseNextInput(joined, joins, has_cycle, workspace));
    plan::Expressions conditions = TakeConditionsOver(Concatenate(joined->columns, next->columns), joins.conditions);
    joined =
        LookupJoin(plan::JoinKind::kInner, joined, next, plan::MakeConjunction(std::move(conditions)), workspace, hops);
    // An engine reorders only joins that are directly above each other.
    if (!joins.inputs.empty()) joined = plan::MakeSelection(joined, joined->columns);
  }
  return joined;
}

plan::PlanPtr SeparateSubqueryTerms(const plan::PlanPtr& node) {
  const plan::ExpressionPtr condition = plan::InnerConditionOf(*node);
  if (!condition) return nullptr;
  plan::Expressions plain;
  plan::Expressions others;
  for (const plan::ExpressionPtr& term : plan::SplitConjunction(condition)) {
    (plan::HasSubquery(term) ? others : plain).push_back(term);
  }
  if (others.empty() || (plain.empty() && node->As<plan::Filter>() != nullptr)) return nullptr;
  const plan::PlanPtr below = plan::WithExpressions(node, [&](const auto&) { return plan::MakeConjunction(plain); });
  return plan::MakeFilter(below, plan::MakeConjunction(std::move(others)));
}

}  // namespace mlv::incremental
