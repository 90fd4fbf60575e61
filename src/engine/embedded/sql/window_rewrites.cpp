#include "engine/embedded/sql/window_rewrites.h"

#include <algorithm>
#include <span>

#include "base/append.h"
#include "plan/functions/function.h"
#include "plan/functions/resolve.h"
#include "plan/repeatable.h"
#include "plan/transform.h"

namespace mlv::engine {
namespace {

/// Calls, and the columns that they give.
struct NamedCalls {
  plan::Expressions calls;
  plan::Columns columns;

  void Add(plan::ExpressionPtr call, plan::Column column) {
    calls.push_back(std::move(call));
    columns.push_back(std::move(column));
  }
};

/// The window calls that have the same partition keys.
struct Partitioning {
  plan::Expressions keys;
  /// The calls that remain window calls.
  NamedCalls windowed;
  /// The calls that become plain aggregates, to be computed by grouping.
  NamedCalls grouped;
};

bool SpansPartition(const plan::WindowCall& window) {
  const std::optional<plan::WindowFrame>& frame = window.frame;
  if (frame && frame->start.offset.is_null() && frame->end.offset.is_null()) return true;
  return window.order.empty() && (!frame || frame->is_range);
}

/// Whether DuckDB runs an aggregate function for the call, and does so once for each partition.
bool IsAggregateOfPartition(const plan::Expression& call) {
  const plan::Call& function = std::get<plan::AggregateCall>(call.children[0]->node).call;
  return function.function->kind == plan::FunctionKind::kAggregate && function.form->windowed.empty() &&
         SpansPartition(std::get<plan::WindowCall>(call.node));
}

bool SortsItsRows(const plan::Expression& function) {
  const auto& aggregate = std::get<plan::AggregateCall>(function.node);
  return !aggregate.order.empty() || aggregate.call.form->duckdb.find("ORDER BY") != std::string_view::npos;
}

void AddCall(Partitioning& partitioning, const plan::ExpressionPtr& call, const plan::Column& column) {
  plan::ExpressionPtr function = call->children[0];
  const bool needs_order = plan::DependsOnOrder(function);
  // DuckDB has another algorithm for distinct values, which lacks the fault.
  if (!IsAggregateOfPartition(*call) || (needs_order && function->As<plan::AggregateCall>()->distinct)) {
    partitioning.windowed.Add(call, column);
    return;
  }
  const auto& window = std::get<plan::WindowCall>(call->node);
  const plan::Expressions sort_keys(call->children.end() - std::ssize(window.order), call->children.end());
  if (needs_order) function = plan::WithOrder(function, sort_keys, window.order);
  if (SortsItsRows(*function)) {
    partitioning.grouped.Add(function, column);
    return;
  }
  const plan::WindowCall unordered{.partition_count = window.partition_count};
  partitioning.windowed.Add(plan::MakeExpression(unordered, call->type, Concatenate({function}, partitioning.keys)),
                            column);
}

std::vector<Partitioning> SplitByPartitioning(const plan::Plan& node) {
  std::vector<Partitioning> partitionings;
  auto column = node.columns.begin() + std::ssize(node.inputs[0]->columns);
  for (const plan::ExpressionPtr& call : node.As<plan::Window>()->calls) {
    const auto keys = std::span(call->children).subspan(1, call->As<plan::WindowCall>()->partition_count);
    const auto found = std::ranges::find_if(partitionings, [&](const Partitioning& known) {
      return std::ranges::equal(known.keys, keys, plan::AreEquivalent);
    });
    Partitioning& partitioning =
        found != partitionings.end() ? *found : partitionings.emplace_back(Partitioning{{keys.begin(), keys.end()}});
    AddCall(partitioning, call, *column++);
  }
  return partitionings;
}

/// Groups the rows by the keys, and joins each row with the aggregates of its group.
plan::PlanPtr JoinWithGroups(const plan::PlanPtr& input, const plan::Expressions& keys, const NamedCalls& aggregates) {
  plan::Columns row_keys;
  plan::Columns group_keys;
  plan::Expressions matches;
  for (const plan::ExpressionPtr& key : keys) {
    row_keys.push_back(plan::NewColumn("key", key->type));
    group_keys.push_back(plan::NewColumn("key", key->type));
    matches.push_back(plan::MakeCall("<=>", plan::MakeReferences({row_keys.back(), group_keys.back()})));
  }
  const plan::PlanPtr rows = plan::MakeExtension(input, keys, row_keys);
  const plan::PlanPtr groups =
      plan::MakePlan(plan::Aggregate{.keys = plan::MakeReferences(row_keys), .aggregates = aggregates.calls},
                     Concatenate(group_keys, aggregates.columns), {rows});
  return plan::MakeJoin(plan::JoinKind::kLeft, rows, groups, plan::MakeConjunction(std::move(matches)));
}

}  // namespace

plan::PlanPtr RewriteWindow(const plan::PlanPtr& node) {
  plan::PlanPtr result = node->inputs[0];
  for (const auto& [keys, windowed, grouped] : SplitByPartitioning(*node)) {
    if (!windowed.calls.empty()) {
      result = plan::MakePlan(plan::Window{windowed.calls}, Concatenate(result->columns, windowed.columns), {result});
    }
    if (!grouped.calls.empty()) result = JoinWithGroups(result, keys, grouped);
  }
  return plan::MakeSelection(result, node->columns);
}

}  // namespace mlv::engine
