#include "view/history/stream_parts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/append.h"
#include "base/text.h"
#include "plan/conform.h"
#include "plan/functions/function.h"
#include "plan/functions/resolve.h"
#include "plan/transform.h"

namespace mlv::view {
namespace {

class BatchAnalysis {
 public:
  BatchAnalysis(const plan::PlanPtr& query, const std::set<plan::TablePtr>& streams) {
    plan::VisitPlans(query, [&](const plan::PlanPtr& node) {
      const auto* scan = node->As<plan::Scan>();
      const std::vector<plan::PlanPtr> used = plan::PlansUsedBy(*node);
      const auto streaming_used =
          std::ranges::count_if(used, [&](const plan::PlanPtr& plan) { return streaming_.contains(plan); });
      if (streaming_used == 0 && (scan == nullptr || !streams.contains(scan->table))) return;
      streaming_.insert(node);
      if (scan != nullptr || PassesOnBatches(*node, streaming_used)) by_batch_.insert(node);
    });
    Choose(query);
  }

  /// The largest parts that run by batch, from left to right.
  const std::vector<plan::PlanPtr>& parts() const { return parts_; }

 private:
  bool PassesOnBatches(const plan::Plan& node, ptrdiff_t streaming_used) const {
    const auto is_by_batch = [&](const plan::PlanPtr& input) { return by_batch_.contains(input); };
    if (const auto* set = node.As<plan::SetOperation>())
      return set->kind == plan::SetOperator::kUnion && set->all && std::ranges::all_of(node.inputs, is_by_batch);
    if (streaming_used != 1) return false;
    // The stream must not be on the optional side of an outer join, where a row's absence produces a row.
    if (const auto* join = node.As<plan::Join>()) {
      using enum plan::JoinKind;
      return is_by_batch(node.inputs[0])
                 ? join->kind != kRight && join->kind != kFull
                 : is_by_batch(node.inputs[1]) && (join->kind == kInner || join->kind == kRight);
    }
    const bool is_rowwise = node.As<plan::Filter>() != nullptr || node.As<plan::Project>() != nullptr ||
                            node.As<plan::Generate>() != nullptr || node.As<plan::Sort>() != nullptr;
    return is_rowwise && is_by_batch(node.inputs[0]);
  }

  void Choose(const plan::PlanPtr& node) {
    if (!streaming_.contains(node) || !seen_.insert(node).second) return;
    if (by_batch_.contains(node) && plan::OuterColumns(node).empty()) {
      parts_.push_back(node);
      return;
    }
    for (const plan::PlanPtr& used : plan::PlansUsedBy(*node)) Choose(used);
  }

  std::set<plan::PlanPtr> streaming_;
  std::set<plan::PlanPtr> by_batch_;
  std::set<plan::PlanPtr> seen_;
  std::vector<plan::PlanPtr> parts_;
};

/// Kept rows are matched by name when the query changes. So where a join gives two columns one name, each is named
/// after its table, which does not change with their order.
std::vector<std::string> DistinctNamesOf(const plan::PlanPtr& part) {
  std::map<plan::ColumnId, std::string> tables;
  plan::VisitPlans(part, [&](const plan::PlanPtr& node) {
    const auto* scan = node->As<plan::Scan>();
    if (scan == nullptr) return;
    for (const plan::Column& column : node->columns) tables[column.id] = scan->table->name().back();
  });
  Schema named;
  for (const plan::Column& column : part->columns) {
    const auto has_name = [&](const plan::Column& other) { return EqualsIgnoreCase(other.name, column.name); };
    std::string name =
        std::ranges::count_if(part->columns, has_name) == 1 ? column.name : tables[column.id] + "." + column.name;
    while (FindField(named, name)) name += "'";
    named.push_back({.name = std::move(name)});
  }
  return FieldNames(named);
}

std::string NameOfPart(const plan::PlanPtr& part, const std::set<plan::TablePtr>& streams) {
  std::set<std::string> names;
  for (const plan::TablePtr& table : plan::TablesRead(part)) {
    if (streams.contains(table)) names.insert(table->name().back());
  }
  return fmt::format("rows of {}", fmt::join(names, ", "));
}

/// Returns the kept rows under the part's own columns, followed by the batch number.
plan::PlanPtr InPlaceOf(const plan::PlanPtr& part, const std::vector<std::string>& names, const plan::PlanPtr& kept) {
  const Schema columns = plan::SchemaOf(*kept);
  const auto find = [&](const std::string& name) {
    return plan::MakeReference(kept->columns[FindField(columns, name).value()]);
  };
  plan::Expressions values;
  // A value of an earlier, wider type that no longer fits is an error.
  for (const plan::Column& column : part->columns)
    values.push_back(column.type.Is(TypeId::kNull) ? plan::MakeNull(column.type)
                                                   : plan::Conform(find(names[values.size()]), column.type, {}));
  values.push_back(find(kBatchColumn));
  return plan::MakePlan(plan::Project{std::move(values)},
                        Concatenate(part->columns, {plan::NewColumn(kBatchColumn, TypeId::kLong)}), {kept});
}

/// Makes row_number, `first`, `last` and `any_value` break ties by arrival, so that a later duplicate never takes an
/// earlier row's place. A further key splits the peers of a RANGE frame, so it is added only where that does no harm.
plan::ExpressionPtr OrderedByArrival(const plan::ExpressionPtr& call, const plan::ExpressionPtr& batch) {
  const auto& aggregate = std::get<plan::AggregateCall>(call->children[0]->node);
  const plan::FunctionSpec& function = *aggregate.call.function;
  const bool numbers_rows = function.IsRank() && function.order_effect == plan::OrderEffect::kPosition;
  if (!numbers_rows && function.pick == plan::Pick::kNone) return call;
  plan::WindowCall window = std::get<plan::WindowCall>(call->node);
  const plan::FrameBound current_row{Value(int64_t{0})};
  const plan::WindowFrame frame = window.frame.value_or(plan::WindowFrame{.is_range = true, .end = current_row});
  if (!numbers_rows && frame.is_range) {
    const bool is_from_start = frame.start.offset.is_null();
    const bool is_plain = is_from_start && frame.end == current_row && !aggregate.ignore_nulls && !aggregate.has_filter;
    if (window.order.empty() || (is_from_start && frame.end.offset.is_null())) {
      window.frame = plan::WindowFrame{};
    } else if (!is_plain) {
      return call;
    } else if (function.pick == plan::Pick::kLast) {
      // The last row of this frame is the last of the current row's peers.
      window = {.partition_count = window.partition_count + window.order.size(), .frame = plan::WindowFrame{}};
    }
  }
  window.order.emplace_back();
  return plan::MakeExpression(std::move(window), call->type, Concatenate(call->children, {batch}));
}

/// Returns a projection, filter or window over `input`, with the batch number as the last column of both. Returns null
/// for any other node.
plan::PlanPtr WithBatchColumn(const plan::Plan& node, const plan::PlanPtr& input) {
  const plan::ExpressionPtr batch = plan::MakeReference(input->columns.back());
  if (const auto* filter = node.As<plan::Filter>()) return plan::MakeFilter(input, filter->predicate);
  if (const auto* project = node.As<plan::Project>())
    return plan::MakePlan(plan::Project{Concatenate(project->expressions, {batch})},
                          Concatenate(node.columns, {plan::NewColumn(kBatchColumn, TypeId::kLong)}), {input});
  const auto* window = node.As<plan::Window>();
  if (window == nullptr) return nullptr;
  plan::Expressions calls = window->calls;
  for (plan::ExpressionPtr& call : calls) call = OrderedByArrival(call, batch);
  const plan::Columns columns =
      Concatenate(input->columns, {node.columns.end() - std::ssize(calls), node.columns.end()});
  return plan::MakeSelection(plan::MakePlan(plan::Window{std::move(calls)}, columns, {input}),
                             Concatenate(node.columns, {input->columns.back()}));
}

/// Makes `first`, `last` and `any_value` choose by arrival, as they do in a stream.
plan::ExpressionPtr ChosenByArrival(const plan::ExpressionPtr& call, plan::ExpressionPtr batch) {
  const auto& aggregate = std::get<plan::AggregateCall>(call->node);
  const plan::Pick pick = aggregate.call.function->pick;
  if (pick == plan::Pick::kNone) return call;
  const plan::ExpressionPtr never = plan::MakeNull(batch->type);
  if (aggregate.has_filter) batch = plan::MakeIf(call->children.back(), batch, never);
  if (aggregate.ignore_nulls) batch = plan::MakeIf(plan::MakeCall("isnull", {call->children[0]}), never, batch);
  return plan::MakeCall(pick == plan::Pick::kLast ? "max_by" : "min_by", {call->children[0], batch});
}

plan::PlanPtr GroupedByArrival(const plan::PlanPtr& node, const plan::PlanPtr& input) {
  const auto& before = std::get<plan::Aggregate>(node->node);
  plan::Aggregate after = before;
  for (plan::ExpressionPtr& call : after.aggregates)
    call = ChosenByArrival(call, plan::MakeReference(input->columns.back()));
  return after.aggregates == before.aggregates ? node : plan::MakePlan(std::move(after), node->columns, {input});
}

}  // namespace

bool RunsByBatch(const plan::PlanPtr& query, const std::set<plan::TablePtr>& streams) {
  return BatchAnalysis(query, streams).parts() == std::vector{query};
}

plan::PlanPtr SplitAtStreams(const plan::PlanPtr& query, const std::set<plan::TablePtr>& streams,
                             const KeepPart& keep) {
  const BatchAnalysis analysis(query, streams);
  // Each part, and each node above it that keeps its rows apart, maps to its rows with their batch number.
  std::map<plan::PlanPtr, plan::PlanPtr> kept;
  std::set<std::string> taken;
  for (const plan::PlanPtr& part : analysis.parts()) {
    std::string name = analysis.parts().size() == 1 ? "rows" : NameOfPart(part, streams);
    while (!taken.insert(name).second) name += "'";
    const std::vector<std::string> names = DistinctNamesOf(part);
    kept[part] =
        InPlaceOf(part, names, keep(name, plan::MakeProject(part, plan::MakeReferences(part->columns), names)));
  }
  const auto replace = [&](const plan::PlanPtr& original, const plan::PlanPtr& node) {
    if (kept.contains(original)) return plan::MakeSelection(kept.at(original), original->columns);
    const auto input = original->inputs.empty() ? kept.end() : kept.find(original->inputs[0]);
    if (input == kept.end()) return node;
    if (node->As<plan::Aggregate>() != nullptr) return GroupedByArrival(node, input->second);
    const plan::PlanPtr numbered = WithBatchColumn(*node, input->second);
    if (!numbered) return node;
    kept[original] = numbered;
    return node->As<plan::Window>() != nullptr ? plan::MakeSelection(numbered, node->columns) : node;
  };
  return plan::PlanTransform(replace).Apply(query);
}

}  // namespace mlv::view
