// The general rule: find the keys that the change touches, and compute their groups as they were and as they are.
#include "incremental/lookup.h"
#include "incremental/rules.h"

namespace mlv::incremental {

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
