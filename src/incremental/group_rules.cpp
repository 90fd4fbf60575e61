// The general rule: find the keys that the change touches, and compute their groups as they were and as they are.
#include <algorithm>
#include <ranges>

#include "incremental/clock.h"
#include "incremental/lookup.h"
#include "incremental/rules.h"

namespace mlv::incremental {
namespace {

/// A chain of nodes that treat each partition separately, from a window down to the lowest one with the same
/// partitions.
struct WindowStack {
  std::vector<plan::PlanPtr> nodes;
  /// The partition keys, as expressions over the input of the lowest node.
  plan::Expressions keys;

  plan::PlanPtr Over(plan::PlanPtr rows) const {
    for (const plan::PlanPtr& node : std::views::reverse(nodes)) rows = plan::WithInputs(node, {rows});
    return rows;
  }
};

bool HasOnlyItsInput(const plan::PlanPtr& node, const Derivation& derivation) {
  return plan::PlansUsedBy(*node).size() == 1 && !derivation.KnowsChangeOf(node) &&
         std::ranges::none_of(plan::ExpressionsOf(*node), ReadsClock);
}

bool AreAmong(const plan::Expressions& keys, const plan::Expressions& others) {
  return std::ranges::all_of(keys, [&](const plan::ExpressionPtr& key) {
    return std::ranges::any_of(others, [&](const auto& other) { return plan::AreEquivalent(key, other); });
  });
}

WindowStack FindWindowStack(const plan::PlanPtr& top, const Derivation& derivation) {
  WindowStack stack{.nodes = {top}, .keys = CommonPartitionKeys(std::get<plan::Window>(top->node))};
  WindowStack longer = stack;
  for (plan::PlanPtr node = top->inputs[0]; HasOnlyItsInput(node, derivation); node = node->inputs[0]) {
    longer.nodes.push_back(node);
    if (const auto* project = node->As<plan::Project>()) {
      for (plan::ExpressionPtr& key : longer.keys) key = plan::Substitute(key, node->columns, project->expressions);
    } else if (const auto* window = node->As<plan::Window>()) {
      const plan::Expressions keys = CommonPartitionKeys(*window);
      if (!AreAmong(keys, longer.keys) || !AreAmong(longer.keys, keys)) break;
      stack = longer;
    } else if (node->As<plan::Filter>() == nullptr) {
      break;
    }
  }
  return stack;
}

}  // namespace

// Taken one by one, each of the stack's windows would look up the same partitions in the tables again.
Change ChangeOfWindow(const plan::PlanPtr& node, Derivation& derivation) {
  const WindowStack stack = FindWindowStack(node, derivation);
  if (stack.nodes.size() == 1 || stack.keys.empty()) return ChangeOfGroups(node, stack.keys, derivation);
  const plan::PlanPtr& input = stack.nodes.back()->inputs[0];
  const Change change = derivation.HeldChangeOf(input);
  if (change.empty()) return {};
  const Forms partitions =
      derivation.LookUp(input, FindKeys(change.rows, GroupKeyParts(stack.keys), derivation.workspace()));
  return Difference(stack.Over(partitions.after), stack.Over(partitions.before));
}

Change ChangeOfGroups(const plan::PlanPtr& node, const plan::Expressions& keys, Derivation& derivation) {
  const plan::PlanPtr& input = node->inputs[0];
  Workspace& workspace = derivation.workspace();
  const Change change = derivation.HeldChangeOf(input);
  if (change.empty()) return {};
  std::vector<KeyPart> parts = GroupKeyParts(keys);
  if (parts.empty()) {
    return ChangeByRecomputing(
        node, derivation, node->As<plan::Window>() != nullptr ? "its window over all rows" : "its total over all rows");
  }
  const Keys touched = FindKeys(change.rows, std::move(parts), workspace);
  return derivation.ChangeOfGroupsFrom(node, workspace.Hold(Restrict(derivation.Old(input), touched, workspace)).plan);
}

Change ChangeOfSetOperation(const plan::PlanPtr& node, Derivation& derivation) {
  const auto& operation = std::get<plan::SetOperation>(node->node);
  const bool is_union = operation.kind == plan::SetOperator::kUnion;
  if (is_union && operation.all) return ChangeOfUnionAll(node, derivation);
  const plan::PlanPtr all_rows = plan::MakePlan(plan::SetOperation{.all = true}, node->columns, node->inputs);
  if (is_union) return derivation.ChangeOf(plan::MakeDistinct(all_rows));
  // Not netted across the inputs: a row that moves from one to another changes the result.
  for (const plan::PlanPtr& input : node->inputs) derivation.SettledChangeOf(input);
  Workspace& workspace = derivation.workspace();
  const Change change = Hold(ChangeOfUnionAll(all_rows, derivation), workspace);
  if (change.empty()) return {};
  const Keys touched = FindKeys(change.rows, GroupKeyParts(plan::MakeReferences(node->columns)), workspace);
  return Difference(Restrict(node, touched, workspace), Restrict(derivation.Old(node), touched, workspace));
}

}  // namespace mlv::incremental
