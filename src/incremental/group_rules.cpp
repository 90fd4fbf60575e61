// The general rule: find the keys that the change touches, and compute their groups as they were and as they are.
#include <algorithm>
#include <ranges>

#include "incremental/clock.h"
#include "incremental/lookup.h"
#include "incremental/rules.h"

namespace mlv::incremental {
namespace {

/// A chain of nodes that treat each group separately. That is one aggregate, or a window and the nodes below it, down
/// to the lowest window with the same partitions.
struct GroupStack {
  std::vector<plan::PlanPtr> nodes;
  /// The keys of the groups, as expressions over the input of the lowest node.
  plan::Expressions keys;

  plan::PlanPtr Over(plan::PlanPtr rows) const {
    for (const plan::PlanPtr& node : std::views::reverse(nodes)) rows = plan::WithInputs(node, {rows});
    return rows;
  }
};

bool HasOnlyItsInput(const plan::PlanPtr& node, const Derivation& derivation) {
  return plan::PlansUsedBy(*node).size() == 1 && !derivation.KnowsChangeOf(node) && !NodeReadsClock(*node);
}

bool AreAmong(const plan::Expressions& keys, const plan::Expressions& others) {
  return std::ranges::all_of(keys, [&](const plan::ExpressionPtr& key) {
    return std::ranges::any_of(others, [&](const auto& other) { return plan::AreEquivalent(key, other); });
  });
}

/// Taken one by one, each of the windows would look up the same partitions in the tables again.
GroupStack FindWindowStack(const plan::PlanPtr& top, const Derivation& derivation) {
  GroupStack stack{.nodes = {top}, .keys = CommonPartitionKeys(std::get<plan::Window>(top->node))};
  if (stack.keys.empty()) return stack;
  GroupStack longer = stack;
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

Change ChangeOfStack(const GroupStack& stack, Derivation& derivation) {
  const plan::PlanPtr& input = stack.nodes.back()->inputs[0];
  const Change change = derivation.HeldChangeOf(input);
  if (change.empty()) return {};
  std::vector<KeyPart> parts = GroupKeyParts(stack.keys);
  if (parts.empty()) {
    const plan::PlanPtr& top = stack.nodes.front();
    return ChangeByRecomputing(
        top, derivation, top->As<plan::Window>() != nullptr ? "its window over all rows" : "its total over all rows");
  }
  const Forms groups = derivation.LookUp(input, FindKeys(change.rows, std::move(parts), derivation.workspace()));
  return Difference(stack.Over(groups.after), stack.Over(groups.before));
}

}  // namespace

Change ChangeOfWindow(const plan::PlanPtr& node, Derivation& derivation) {
  return ChangeOfStack(FindWindowStack(node, derivation), derivation);
}

Change ChangeOfGroups(const plan::PlanPtr& node, Derivation& derivation) {
  return ChangeOfStack({.nodes = {node}, .keys = KeysOfGroups(*node)}, derivation);
}

Change ChangeOfSetOperation(const plan::PlanPtr& node, Derivation& derivation) {
  const auto& operation = std::get<plan::SetOperation>(node->node);
  const bool is_union = operation.kind == plan::SetOperator::kUnion;
  if (is_union && operation.all) return ChangeOfUnionAll(node, derivation);
  const plan::PlanPtr all_rows = plan::MakeUnionAll(node->columns, node->inputs);
  if (is_union) return derivation.ChangeOf(plan::MakeDistinct(all_rows));
  // Not netted across the inputs: a row that moves from one to another changes the result.
  for (const plan::PlanPtr& input : node->inputs) derivation.NetChangeOf(input);
  Workspace& workspace = derivation.workspace();
  const Change change = Hold(ChangeOfUnionAll(all_rows, derivation), workspace);
  if (change.empty()) return {};
  const Keys touched = FindKeys(change.rows, GroupKeyParts(plan::MakeReferences(node->columns)), workspace);
  return Difference(Restrict(node, touched, workspace), Restrict(derivation.Old(node), touched, workspace));
}

}  // namespace mlv::incremental
