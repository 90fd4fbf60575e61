#include "plan/repeatable.h"

#include <algorithm>

#include "base/append.h"
#include "plan/functions/function.h"
#include "plan/functions/resolve.h"
#include "plan/transform.h"

namespace mlv::plan {
namespace {

constexpr int kDigitsInLong = 18;

const AggregateCall& AggregateOf(const ExpressionPtr& call) { return std::get<AggregateCall>(call->node); }
const FunctionSpec& FunctionOf(const ExpressionPtr& call) { return *AggregateOf(call).call.function; }

Expressions ArgumentsOf(const ExpressionPtr& call) {
  return {call->children.begin(), call->children.begin() + static_cast<ptrdiff_t>(AggregateOf(call).argument_count)};
}

/// Reduces the call's OrderEffect to kNone, kRounding or kChoice, which is all that matters for sorting its rows.
OrderEffect EffectOfOrder(const ExpressionPtr& call) {
  switch (const OrderEffect effect = FunctionOf(call).order_effect) {
    case OrderEffect::kSortsValues:
      return OrderEffect::kNone;
    case OrderEffect::kFloatRounding:
      return call->children[0]->type.IsFloating() ? OrderEffect::kRounding : OrderEffect::kNone;
    case OrderEffect::kPosition:
      return OrderEffect::kChoice;
    default:
      return effect;
  }
}

/// Sort keys, to which more can be added.
struct Ordering {
  Expressions keys;
  std::vector<SortOrder> order;

  Ordering Then(const Expressions& more) const {
    return {Concatenate(keys, more), Concatenate(order, std::vector<SortOrder>(more.size()))};
  }
};

/// Builds a hash of `values` as a sort key. It orders rows in an arbitrary but fixed way, faster than the values would.
ExpressionPtr DigestOf(Expressions values) {
  for (ExpressionPtr& value : values) {
    // DuckDB hashes 0.0 and -0.0 alike, and also 0 and -1 in a decimal of 128 bits.
    const DataType& type = value->type;
    if (type.IsFloating() || type.IsNested() || type.IsEncoded() || type.precision() > kDigitsInLong)
      value = MakeCall("exact_key", {value});
  }
  return values.empty() ? MakeInt(0) : MakeCall("digest", std::move(values));
}

/// Replaces sum, avg, min or max of floating-point numbers by a variant that is repeatable without sorting.
ExpressionPtr WithRepeatableFunction(const ExpressionPtr& call) {
  const AggregateCall& aggregate = AggregateOf(call);
  const FunctionSpec& function = FunctionOf(call);
  if (function.repeatable.empty() || !call->children[0]->type.IsFloating()) return call;
  if (aggregate.distinct && function.order_effect != OrderEffect::kNone) return call;
  AggregateCall replaced = aggregate;
  replaced.call = AggregateOf(MakeCall(function.repeatable, ArgumentsOf(call), aggregate.call.settings)).call;
  return MakeExpression(std::move(replaced), call->type, call->children);
}

/// Turns -0.0 into 0.0 for an aggregate that treats the two as one value, and so could return either.
ExpressionPtr WithPositiveZero(const ExpressionPtr& call) {
  const bool compares_values = AggregateOf(call).distinct || FunctionOf(call).order_effect == OrderEffect::kSortsValues;
  if (!compares_values || !call->children[0]->type.IsFloating()) return call;
  Expressions children = call->children;
  children[0] = MakeCall("+", {children[0], MakeLiteral(Value(0.0), children[0]->type)});
  return MakeExpression(call->node, call->type, std::move(children));
}

/// Makes one aggregate call repeatable. `choices` is the ordering to use if its OrderEffect is kChoice.
ExpressionPtr RepeatableAggregate(const ExpressionPtr& written, const Ordering& choices) {
  ExpressionPtr call = WithPositiveZero(WithRepeatableFunction(written));
  const OrderEffect effect = EffectOfOrder(call);
  if (effect == OrderEffect::kNone) return call;
  // DuckDB sorts distinct values only by themselves.
  if (AggregateOf(call).distinct) return WithOrder(call, {call->children[0]}, {SortOrder()});
  const Ordering ordering = effect == OrderEffect::kChoice ? choices : Ordering().Then(ArgumentsOf(call));
  return WithOrder(call, ordering.keys, ordering.order);
}

/// People sort a subquery to settle first() or collect_list(), and in Spark that tends to work. If the plan's rows are
/// sorted, this carries the sort keys up as more columns and puts them in `ordering`.
PlanPtr WithSortKeys(const PlanPtr& plan, Ordering& ordering) {
  if (const auto* sort = plan->As<Sort>()) {
    Columns keys;
    for (const ExpressionPtr& key : sort->keys) keys.push_back(NewColumn("key", key->type));
    ordering = {MakeReferences(keys), sort->order};
    return MakeSort(MakeExtension(plan->inputs[0], sort->keys, keys), ordering.keys, ordering.order);
  }
  const auto* project = plan->As<Project>();
  if (project == nullptr && plan->As<Filter>() == nullptr && plan->As<Limit>() == nullptr) return plan;
  const PlanPtr input = WithSortKeys(plan->inputs[0], ordering);
  if (ordering.keys.empty() || project == nullptr) return WithInputs(plan, {input});
  const Columns keys(input->columns.end() - std::ssize(ordering.keys), input->columns.end());
  return MakePlan(Project{Concatenate(project->expressions, ordering.keys)}, Concatenate(plan->columns, keys), {input});
}

PlanPtr RepeatableGroups(const PlanPtr& plan, Aggregate node) {
  Expressions chosen;
  for (const ExpressionPtr& call : node.aggregates) {
    if (EffectOfOrder(call) == OrderEffect::kChoice) Append(chosen, call->children);
  }
  Ordering sorted;
  const PlanPtr input = chosen.empty() ? plan->inputs[0] : WithSortKeys(plan->inputs[0], sorted);
  // One order for all, so that first(a) and first(b) come from one row.
  const Ordering choices = sorted.Then({DigestOf(chosen)});
  for (ExpressionPtr& call : node.aggregates) call = RepeatableAggregate(call, choices);
  return MakePlan(std::move(node), plan->columns, {input});
}

Expressions WindowKeysOf(const ExpressionPtr& call) { return {call->children.begin() + 1, call->children.end()}; }

ExpressionPtr RepeatableWindowCall(const ExpressionPtr& call, const ExpressionPtr& digest) {
  WindowCall window = std::get<WindowCall>(call->node);
  const ExpressionPtr& function = call->children[0];
  Expressions keys = WindowKeysOf(call);
  const std::optional<WindowFrame>& frame = window.frame;
  const bool is_whole = frame ? frame->start.offset.is_null() && frame->end.offset.is_null() : window.order.empty();
  const bool counts_rows =
      FunctionOf(function).order_effect == OrderEffect::kPosition || (frame && !frame->is_range && !is_whole);
  const bool chooses = EffectOfOrder(function) == OrderEffect::kChoice;
  // In a RANGE frame, tied rows must stay tied, so there the function sorts its frame instead.
  const bool breaks_ties = counts_rows || (chooses && is_whole);
  const Ordering own{{keys.begin() + static_cast<ptrdiff_t>(window.partition_count), keys.end()}, window.order};
  const ExpressionPtr repeatable =
      chooses && breaks_ties ? function : RepeatableAggregate(function, own.Then({digest}));
  if (breaks_ties) {
    if (is_whole && !counts_rows) window.frame = WindowFrame();
    window.order.emplace_back();
    keys.push_back(digest);
  }
  return MakeExpression(std::move(window), call->type, Concatenate({repeatable}, keys));
}

bool HaveSameWindow(const ExpressionPtr& one, const ExpressionPtr& other) {
  const auto& window = std::get<WindowCall>(one->node);
  return window.partition_count == other->As<WindowCall>()->partition_count &&
         window.order == other->As<WindowCall>()->order &&
         std::ranges::equal(WindowKeysOf(one), WindowKeysOf(other), AreEquivalent);
}

/// Makes window calls repeatable, with a node for each distinct partitioning and order. Rows that were equal may differ
/// after one node, so the next node's digest covers its results too.
PlanPtr RepeatableWindows(const PlanPtr& plan, const Window& node) {
  PlanPtr result = plan->inputs[0];
  const size_t input_count = result->columns.size();
  std::vector<bool> is_done(node.calls.size());
  for (size_t first = 0; first < node.calls.size(); ++first) {
    if (is_done[first]) continue;
    const ExpressionPtr digest = DigestOf(MakeReferences(result->columns));
    Window step;
    Columns columns = result->columns;
    for (size_t index = first; index < node.calls.size(); ++index) {
      if (index != first && (is_done[index] || !HaveSameWindow(node.calls[first], node.calls[index]))) continue;
      is_done[index] = true;
      step.calls.push_back(RepeatableWindowCall(node.calls[index], digest));
      columns.push_back(plan->columns[input_count + index]);
    }
    result = MakePlan(std::move(step), std::move(columns), {result});
  }
  return MakeSelection(result, plan->columns);
}

/// Removes the sort that gives the plan's rows their order, unless a limit depends on that sort.
PlanPtr Unsorted(const PlanPtr& plan) {
  if (plan->As<Sort>() != nullptr) return plan->inputs[0];
  const bool keeps_order = plan->As<Project>() != nullptr || plan->As<Filter>() != nullptr;
  return keeps_order ? WithInputs(plan, {Unsorted(plan->inputs[0])}) : plan;
}

PlanPtr RepeatableLimit(const PlanPtr& plan) {
  const PlanPtr& input = plan->inputs[0];
  Ordering sorted;
  const PlanPtr keyed = WithSortKeys(input, sorted);
  if (sorted.keys.empty() && TablesRead(input).empty()) return plan;
  const Ordering total = sorted.Then({DigestOf(MakeReferences(input->columns))});
  return MakeSelection(WithInputs(plan, {MakeSort(Unsorted(keyed), total.keys, total.order)}), plan->columns);
}

}  // namespace

PlanPtr MakeRepeatable(const PlanPtr& plan) {
  const auto rule = [](const PlanPtr&, const PlanPtr& node) {
    if (const auto* aggregate = node->As<Aggregate>()) return RepeatableGroups(node, *aggregate);
    if (const auto* window = node->As<Window>()) return RepeatableWindows(node, *window);
    return node->As<Limit>() != nullptr ? RepeatableLimit(node) : node;
  };
  // Columns are pruned first, so that a column which the query does not use cannot decide a tie.
  return PlanTransform(rule).Apply(PruneColumns(plan));
}

bool DependsOnOrder(const ExpressionPtr& call) { return EffectOfOrder(call) != OrderEffect::kNone; }

ExpressionPtr WithOrder(const ExpressionPtr& call, const Expressions& keys, const std::vector<SortOrder>& order) {
  AggregateCall aggregate = AggregateOf(call);
  Expressions children = call->children;
  children.insert(children.end() - (aggregate.has_filter ? 1 : 0), keys.begin(), keys.end());
  Append(aggregate.order, order);
  return MakeExpression(std::move(aggregate), call->type, std::move(children));
}

}  // namespace mlv::plan
