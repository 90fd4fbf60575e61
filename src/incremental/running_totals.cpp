#include "incremental/running_totals.h"

#include <algorithm>

#include "incremental/lookup.h"
#include "plan/coercion.h"
#include "plan/functions/function.h"
#include "plan/functions/resolve.h"
#include "plan/transform.h"

namespace mlv::incremental {
namespace {

const plan::WindowCall& WindowOf(const plan::ExpressionPtr& call) { return std::get<plan::WindowCall>(call->node); }

bool CountsEarlierRows(const plan::ExpressionPtr& call) {
  return call->children[0]->As<plan::AggregateCall>()->call.function->reach == plan::Reach::kEarlierRows;
}

bool AddsUpEarlierRows(const plan::ExpressionPtr& call) {
  const auto& function = std::get<plan::AggregateCall>(call->children[0]->node);
  const std::optional<plan::WindowFrame>& frame = WindowOf(call).frame;
  const bool ends_here = !frame || (frame->start.offset.is_null() && frame->offset_type.Is(TypeId::kLong) &&
                                    frame->end.offset == Value(0));
  return ends_here && !function.has_filter && function.order.empty();
}

/// Returns the call's first ORDER BY key if that is ascending and can be compared with a bound, and otherwise null.
plan::ExpressionPtr FirstOrderKey(const plan::ExpressionPtr& call) {
  const plan::WindowCall& window = WindowOf(call);
  if (window.order.empty() || window.order[0].descending) return nullptr;
  const plan::ExpressionPtr& key = call->children[1 + window.partition_count];
  const DataType& type = key->type;
  const bool is_plain = type.IsIntegral() || type.IsDatetime() || type.Is(TypeId::kDecimal) || type.Is(TypeId::kString);
  return is_plain && !plan::IsCallOf(*key, "digest") && !RaisesInAnsiMode(key) ? key : nullptr;
}

plan::ExpressionPtr AddPartials(const plan::ExpressionPtr& left, const plan::ExpressionPtr& right) {
  const bool is_sum = left->type.Is(TypeId::kDecimal);
  const plan::ExpressionPtr zero = plan::MakeLiteral(is_sum ? Value::Decimal(0) : Value(0), left->type);
  return plan::MakeCall(is_sum ? "wide_add" : "+",
                        {plan::MakeCall("coalesce", {left, zero}), plan::MakeCall("coalesce", {right, zero})});
}

}  // namespace

std::optional<RunningTotals> RunningTotals::Of(const plan::PlanPtr& node) {
  const auto* window = node->As<plan::Window>();
  if (window == nullptr || std::ranges::any_of(window->calls, plan::HasSubquery)) return std::nullopt;
  RunningTotals running;
  running.node_ = node;
  running.partition_keys_ = CommonPartitionKeys(*window);
  running.first_key_ = FirstOrderKey(window->calls[0]);
  if (!running.first_key_) return std::nullopt;
  running.has_nulls_first_ = WindowOf(window->calls[0]).order[0].nulls_first;
  plan::Expressions functions;
  for (const plan::ExpressionPtr& call : window->calls) {
    const plan::ExpressionPtr key = FirstOrderKey(call);
    if (WindowOf(call).partition_count != running.partition_keys_.size() || !key ||
        !plan::AreEquivalent(key, running.first_key_) ||
        WindowOf(call).order[0].nulls_first != running.has_nulls_first_) {
      return std::nullopt;
    }
    if (CountsEarlierRows(call)) continue;
    if (!AddsUpEarlierRows(call)) return std::nullopt;
    functions.push_back(call->children[0]);
  }
  std::optional<SplitAggregate> split = Split(plan::MakeAggregate(node->inputs[0], running.partition_keys_, functions));
  // Only sums and counts can be taken back.
  if (!split || !split->OnlyAdds()) return std::nullopt;
  running.totals_ = *std::move(split);
  return running;
}

std::optional<RunningTotals::Tail> RunningTotals::FindTail(Derivation& derivation) const {
  const plan::PlanPtr& input = node_->inputs[0];
  Workspace& workspace = derivation.workspace();
  const Change change = derivation.HeldChangeOf(input);
  if (change.empty()) return std::nullopt;
  const plan::ExpressionPtr is_null = plan::MakeCall("isnull", {first_key_});
  const plan::Expressions summary{plan::MakeCall("min", {first_key_}), plan::MakeCall("max", {is_null})};
  const Row found = workspace.Read(plan::MakeAggregate(change.rows, {}, summary)).at(0);
  if (found[0].is_null() || (has_nulls_first_ && found[1].boolean())) return std::nullopt;
  plan::ExpressionPtr is_in_tail = plan::MakeCall(">=", {first_key_, plan::MakeLiteral(found[0], first_key_->type)});
  if (!has_nulls_first_) is_in_tail = plan::MakeCall("or", {is_in_tail, is_null});
  Keys partitions = FindKeys(change.rows, GroupKeyParts(partition_keys_), workspace);
  const plan::PlanPtr rows = Restrict(plan::MakeFilter(derivation.Old(input), is_in_tail), partitions, workspace);
  return Tail{.partitions = std::move(partitions), .rows = workspace.Hold(rows).plan};
}

Change RunningTotals::ChangeOf(const Tail& tail, const plan::PlanPtr& stored, Derivation& derivation) const {
  Workspace& workspace = derivation.workspace();
  Keys partitions = tail.partitions;
  for (size_t key = 0; key < partitions.parts.size(); ++key)
    partitions.parts[key].target = plan::MakeReference(stored->columns[key]);
  const plan::PlanPtr head =
      MergeAllGroups(totals_, Restrict(stored, partitions, workspace), Deletion(tail.rows), workspace);
  const Forms rows = derivation.WithChange(node_->inputs[0], tail.rows);
  return Difference(Evaluate(rows.after, head), Evaluate(rows.before, head));
}

plan::PlanPtr RunningTotals::Evaluate(const plan::PlanPtr& tail, const plan::PlanPtr& head) const {
  plan::Expressions values = plan::MakeReferences(node_->inputs[0]->columns);
  plan::Expressions calls;
  plan::Columns columns = tail->columns;
  for (const plan::ExpressionPtr& call : std::get<plan::Window>(node_->node).calls)
    values.push_back(Continue(call, calls, columns));
  plan::Expressions terms;
  for (const plan::ExpressionPtr& key : partition_keys_)
    terms.push_back(plan::MakeCall("<=>", {key, plan::MakeReference(head->columns[terms.size()])}));
  const plan::PlanPtr windowed = plan::MakePlan(plan::Window{std::move(calls)}, std::move(columns), {tail});
  return plan::MakePlan(
      plan::Project{std::move(values)}, node_->columns,
      {plan::MakeJoin(plan::JoinKind::kLeft, windowed, head, plan::MakeConjunction(std::move(terms)))});
}

plan::ExpressionPtr RunningTotals::Continue(const plan::ExpressionPtr& call, plan::Expressions& calls,
                                            plan::Columns& columns) const {
  const auto over_tail = [&](const plan::ExpressionPtr& function) {
    plan::Expressions children = call->children;
    children[0] = function;
    calls.push_back(plan::MakeExpression(call->node, function->type, std::move(children)));
    return plan::MakeReference(columns.emplace_back(plan::NewColumn("partial", function->type)));
  };
  const plan::Expressions& stored = std::get<plan::Aggregate>(totals_.partials->node).aggregates;
  const auto over_head = [&](const plan::ExpressionPtr& function) {
    const auto same =
        std::ranges::find_if(stored, [&](const auto& other) { return plan::AreEquivalent(function, other); });
    return plan::MakeReference(
        totals_.partials->columns[partition_keys_.size() + static_cast<size_t>(same - stored.begin())]);
  };
  if (CountsEarlierRows(call)) {
    return plan::MakeCast(AddPartials(over_head(stored[0]), over_tail(call->children[0])), call->type,
                          CastMode::kLegacy, "UTC");
  }
  const SplitAggregate own = Split(plan::MakeAggregate(node_->inputs[0], {}, {call->children[0]})).value();
  plan::Expressions partials;
  for (const plan::ExpressionPtr& function : std::get<plan::Aggregate>(own.partials->node).aggregates)
    partials.push_back(AddPartials(over_head(function), over_tail(function)));
  return plan::Substitute(std::get<plan::Project>(own.results->node).expressions[0], own.partials->columns, partials);
}

}  // namespace mlv::incremental
