#include "incremental/change.h"

#include <utility>

#include "base/append.h"
#include "plan/coercion.h"
#include "plan/functions/resolve.h"

namespace mlv::incremental {
namespace {

Change WithWeight(const plan::PlanPtr& rows, int weight) {
  const plan::Column column = plan::NewColumn("weight", TypeId::kInt);
  return {.rows = plan::MakeExtension(rows, {plan::MakeInt(weight)}, {column}),
          .weight = column,
          .has_insertions = weight > 0,
          .has_deletions = weight < 0};
}

/// Sets the change's flags from its actual weights, which may spare later steps a branch or the copying of rows.
void NoteWeights(Change& change, Workspace& workspace) {
  change.has_insertions = change.has_deletions = false;
  change.has_unit_weights = true;
  for (const Row& row : workspace.Read(plan::MakeSelection(change.rows, {change.weight}))) {
    const int64_t weight = row[0].integer();
    (weight > 0 ? change.has_insertions : change.has_deletions) = true;
    change.has_unit_weights = change.has_unit_weights && (weight == 1 || weight == -1);
  }
}

}  // namespace

plan::Columns Change::columns() const {
  plan::Columns columns = rows->columns;
  std::erase_if(columns, [&](const plan::Column& column) { return column.id == weight.id; });
  return columns;
}

Change Change::WithRows(plan::PlanPtr other) const {
  Change change = *this;
  change.rows = std::move(other);
  change.is_distinct = false;
  return change;
}

Change Insertion(const plan::PlanPtr& rows) { return WithWeight(rows, 1); }
Change Deletion(const plan::PlanPtr& rows) { return WithWeight(rows, -1); }

Change Reversed(const Change& change) {
  Change reversed = change;
  reversed.weight = plan::NewColumn("weight", TypeId::kInt);
  const plan::PlanPtr both = plan::MakeExtension(
      change.rows, {plan::MakeCall("negative", {plan::MakeReference(change.weight)})}, {reversed.weight});
  reversed.rows = plan::MakeSelection(both, Concatenate(change.columns(), {reversed.weight}));
  std::swap(reversed.has_insertions, reversed.has_deletions);
  return reversed;
}

Change Sum(const plan::Columns& columns, const std::vector<Change>& terms) {
  Change sum{.weight = plan::NewColumn("weight", TypeId::kInt)};
  std::vector<plan::PlanPtr> inputs;
  const Change* last = nullptr;
  for (const Change& term : terms) {
    if (term.empty()) continue;
    last = &term;
    inputs.push_back(plan::MakeSelection(term.rows, Concatenate(columns, {term.weight})));
    sum.has_insertions = sum.has_insertions || term.has_insertions;
    sum.has_deletions = sum.has_deletions || term.has_deletions;
    sum.has_unit_weights = sum.has_unit_weights && term.has_unit_weights;
  }
  if (last == nullptr) return {};
  if (inputs.size() == 1 && last->rows->columns.size() == inputs[0]->columns.size()) return *last;
  sum.is_net = !sum.has_insertions || !sum.has_deletions;
  sum.rows = plan::MakeUnionAll(Concatenate(columns, {sum.weight}), std::move(inputs));
  return sum;
}

Change Difference(const plan::PlanPtr& after, const plan::PlanPtr& before) {
  return Sum(after->columns, {Insertion(after), Deletion(before)});
}

plan::ExpressionPtr ExactKey(const plan::ExpressionPtr& value) {
  const DataType& type = value->type;
  const bool is_loose = type.Contains(TypeId::kFloat) || type.Contains(TypeId::kDouble) || !plan::IsOrdered(type);
  return is_loose ? plan::MakeCall("exact_key", {value}) : value;
}

Change Net(const Change& change) {
  if (change.empty() || change.is_distinct) return change;
  plan::Aggregate groups;
  plan::Columns keys;
  plan::Columns results;
  for (const plan::Column& column : change.columns()) {
    const plan::ExpressionPtr value = plan::MakeReference(column);
    groups.keys.push_back(ExactKey(value));
    keys.push_back(groups.keys.back() == value ? column : plan::NewColumn("key", groups.keys.back()->type));
    if (groups.keys.back() == value) continue;
    groups.aggregates.push_back(plan::MakeCall("one_of", {value}));
    results.push_back(column);
  }
  groups.aggregates.push_back(plan::MakeCall("sum", {plan::MakeReference(change.weight)}));
  results.push_back(plan::NewColumn("total", TypeId::kLong));
  const plan::ExpressionPtr total = plan::MakeReference(results.back());
  const plan::PlanPtr remaining =
      plan::MakeFilter(plan::MakePlan(std::move(groups), Concatenate(keys, results), {change.rows}),
                       plan::MakeCall("not", {plan::MakeCall("=", {total, plan::MakeInt(0)})}));
  Change net = change;
  net.weight = plan::NewColumn("weight", TypeId::kInt);
  const plan::PlanPtr weighted =
      plan::MakeExtension(remaining, {plan::MakeCast(total, TypeId::kInt, CastMode::kAnsi, "UTC")}, {net.weight});
  net.rows = plan::MakeSelection(weighted, Concatenate(change.columns(), {net.weight}));
  net.is_net = true;
  net.is_distinct = true;
  net.has_unit_weights = false;
  return net;
}

Change Hold(Change change, Workspace& workspace) {
  if (change.empty()) return change;
  const HeldRows held = workspace.Hold(change.rows);
  if (held.count == 0) return {};
  const bool is_new = std::exchange(change.rows, held.plan) != held.plan;
  if (is_new && held.is_readable_locally && held.count <= workspace.thresholds().read_keys)
    NoteWeights(change, workspace);
  return change;
}

Change NetAndHold(const Change& change, Workspace& workspace) {
  return change.is_net ? change : Hold(Net(change), workspace);
}

plan::PlanPtr InsertedRows(const Change& change) {
  const plan::ExpressionPtr weight = plan::MakeReference(change.weight);
  plan::PlanPtr rows = change.rows;
  if (change.has_deletions) rows = plan::MakeFilter(rows, plan::MakeCall(">", {weight, plan::MakeInt(0)}));
  if (!change.has_unit_weights) {
    plan::Columns columns =
        Concatenate(rows->columns, {plan::NewColumn("copy", TypeId::kLong), plan::NewColumn("position", TypeId::kInt)});
    rows = plan::MakePlan(plan::Generate{.array = plan::MakeCall("copies", {weight})}, std::move(columns), {rows});
  }
  return plan::MakeSelection(rows, change.columns());
}

}  // namespace mlv::incremental
