// Nodes that treat each row alone are linear: change(f(R)) = f(change(R)).
#include <algorithm>

#include "base/append.h"
#include "incremental/lookup.h"
#include "incremental/rules.h"
#include "plan/functions/resolve.h"

namespace mlv::incremental {
namespace {

bool OnlyCopiesColumns(const plan::Plan& node) {
  const auto* project = node.As<plan::Project>();
  return project != nullptr && std::ranges::all_of(project->expressions, [](const plan::ExpressionPtr& value) {
           return value->As<plan::ColumnReference>() != nullptr;
         });
}

/// Scans `rows`, which may have only the columns at `positions`, under `all` the columns. The missing ones are NULL.
plan::PlanPtr ScanOfSomeColumns(const plan::TablePtr& rows, const std::vector<size_t>& positions,
                                const plan::Columns& all) {
  if (rows->schema().size() == all.size()) return plan::MakePlan(plan::Scan{rows}, all);
  plan::Columns present;
  plan::Expressions values;
  for (const plan::Column& column : all) values.push_back(plan::MakeNull(column.type));
  for (const size_t position : positions) values[position] = plan::MakeReference(present.emplace_back(all[position]));
  return plan::MakePlan(plan::Project{std::move(values)}, all, {plan::MakePlan(plan::Scan{rows}, std::move(present))});
}

Change ChangeInFeed(const plan::TablePtr& feed, const plan::Columns& columns) {
  const plan::Column kind = plan::NewColumn("change_type", TypeId::kString);
  const plan::Column weight = plan::NewColumn("weight", TypeId::kInt);
  const plan::ExpressionPtr came = plan::MakeCall(
      "in", {plan::MakeReference(kind), plan::MakeString("insert"), plan::MakeString("update_postimage")});
  const plan::PlanPtr rows = plan::MakeExtension(plan::MakePlan(plan::Scan{feed}, Concatenate(columns, {kind})),
                                                 {plan::MakeIf(came, plan::MakeInt(1), plan::MakeInt(-1))}, {weight});
  return {.rows = rows, .weight = weight, .has_insertions = true, .has_deletions = true, .is_net = false};
}

}  // namespace

Change ChangeOfScan(const plan::PlanPtr& node, Derivation& derivation) {
  const TableChange& table = derivation.ChangeOf(std::get<plan::Scan>(node->node));
  const auto scan = [&](const plan::TablePtr& rows) { return ScanOfSomeColumns(rows, table.columns, node->columns); };
  Change change = Sum(node->columns, {table.added ? Insertion(scan(table.added)) : Change(),
                                      table.removed ? Deletion(scan(table.removed)) : Change(),
                                      table.feed ? ChangeInFeed(table.feed, node->columns) : Change()});
  for (const size_t position : table.disjoint_columns) change.disjoint_columns.push_back(node->columns[position].id);
  change.is_net = change.is_net || !change.disjoint_columns.empty();
  return change;
}

Change ChangeOfUnionAll(const plan::PlanPtr& node, Derivation& derivation) {
  std::vector<Change> terms;
  for (const plan::PlanPtr& input : node->inputs) {
    const plan::PlanPtr renamed =
        plan::MakePlan(plan::Project{plan::MakeReferences(input->columns)}, node->columns, {input});
    terms.push_back(derivation.ChangeOf(renamed));
  }
  return Sum(node->columns, terms);
}

Change ChangeOfRowwise(const plan::PlanPtr& node, Derivation& derivation) {
  // Netting is put off while columns are only dropped, so that it reads fewer and cancels more.
  const plan::PlanPtr& input = node->inputs[0];
  const Change change = OnlyCopiesColumns(*node) ? derivation.ChangeOf(input) : derivation.NetChangeOf(input);
  if (change.empty()) return {};
  const plan::PlanPtr evaluation = EvaluateOnProbes(node, change.rows, derivation.workspace());
  return PassThrough(evaluation, change.WithRows(evaluation->inputs[0]));
}

Change PassThrough(const plan::PlanPtr& node, const Change& input) {
  if (input.empty()) return input;
  std::vector<plan::PlanPtr> inputs = node->inputs;
  inputs[0] = input.rows;
  const auto* project = node->As<plan::Project>();
  if (project == nullptr) return input.WithRows(plan::WithInputs(node, std::move(inputs)));
  Change change = input.WithRows(
      plan::MakePlan(plan::Project{Concatenate(project->expressions, {plan::MakeReference(input.weight)})},
                     Concatenate(node->columns, {input.weight}), std::move(inputs)));
  change.disjoint_columns.clear();
  for (size_t index = 0; index < node->columns.size(); ++index) {
    const auto* copied = project->expressions[index]->As<plan::ColumnReference>();
    if (copied != nullptr && std::ranges::count(input.disjoint_columns, copied->id) > 0)
      change.disjoint_columns.push_back(node->columns[index].id);
  }
  change.is_net = !change.has_insertions || !change.has_deletions || !change.disjoint_columns.empty();
  return change;
}

Change ChangeByRecomputing(const plan::PlanPtr& node, Derivation& derivation, std::string_view cause) {
  derivation.workspace().ExpectFullPass(node, cause);
  return Difference(node, derivation.Old(node));
}

}  // namespace mlv::incremental
