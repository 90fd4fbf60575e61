#include "plan/transform.h"

#include <algorithm>

#include "base/append.h"
#include "base/overloaded.h"
#include "plan/functions/resolve.h"
#include "plan/used_columns.h"

namespace mlv::plan {
namespace {

Columns ColumnsOverInputs(const Plan& node, const std::vector<PlanPtr>& inputs) {
  if (node.As<Filter>() != nullptr || node.As<Sort>() != nullptr || node.As<Limit>() != nullptr ||
      node.As<Distinct>() != nullptr) {
    return inputs[0]->columns;
  }
  if (node.As<Window>() != nullptr || node.As<Generate>() != nullptr) {
    return Concatenate(inputs[0]->columns,
                       Columns(node.columns.begin() + std::ssize(node.inputs[0]->columns), node.columns.end()));
  }
  const auto* join = node.As<Join>();
  return join != nullptr ? MakeJoin(join->kind, inputs[0], inputs[1], join->condition)->columns : node.columns;
}

class ColumnPruner {
 public:
  explicit ColumnPruner(const PlanPtr& root) : used_(UsedColumns(root)) {}

  PlanPtr operator()(const PlanPtr& original, const PlanPtr& rebuilt) const {
    Plan node = *rebuilt;
    const Overloaded rules{
        [&](Project& project) { DropUnused(node.columns, project.expressions, 0); },
        [&](Aggregate& aggregate) { DropUnused(node.columns, aggregate.aggregates, aggregate.keys.size()); },
        [&](Window& window) { DropUnused(node.columns, window.calls, node.inputs[0]->columns.size()); },
        [&](SetOperation&) {
          for (size_t input = 0; input < node.inputs.size(); ++input) {
            node.inputs[input] =
                MakeSelection(node.inputs[input], UsedOf(original->inputs[input]->columns, node.columns));
          }
          node.columns = UsedOf(node.columns, node.columns);
        },
        [](auto&) {}};
    std::visit(rules, node.node);
    if (node.As<Scan>() != nullptr) return MakeSelection(rebuilt, UsedOf(node.columns, node.columns));
    if (node.As<Window>() != nullptr && node.As<Window>()->calls.empty()) return node.inputs[0];
    return std::make_shared<const Plan>(std::move(node));
  }

 private:
  /// Keeps each of `columns` for which the column at the same position in `judged` is used.
  Columns UsedOf(const Columns& columns, const Columns& judged) const {
    Columns kept;
    for (size_t index = 0; index < judged.size(); ++index) {
      if (used_.contains(judged[index].id)) kept.push_back(columns[index]);
    }
    return kept;
  }

  /// Removes the unused columns together with their expressions. `values` compute the columns from position `first` on.
  void DropUnused(Columns& columns, Expressions& values, size_t first) const {
    for (auto index = std::ssize(values) - 1; index >= 0; --index) {
      const auto column = columns.begin() + static_cast<ptrdiff_t>(first) + index;
      if (used_.contains(column->id)) continue;
      columns.erase(column);
      values.erase(values.begin() + index);
    }
  }

  std::unordered_set<ColumnId> used_;
};

}  // namespace

PlanPtr WithInputs(const PlanPtr& node, std::vector<PlanPtr> inputs) {
  if (inputs == node->inputs) return node;
  Columns columns = ColumnsOverInputs(*node, inputs);
  return MakePlan(node->node, std::move(columns), std::move(inputs));
}

PlanPtr WithExpressions(const PlanPtr& node, const std::function<ExpressionPtr(const ExpressionPtr&)>& replace) {
  bool has_changed = false;
  const auto one = [&](ExpressionPtr& expression) {
    const ExpressionPtr before = std::exchange(expression, replace(expression));
    has_changed = has_changed || before != expression;
  };
  const auto all = [&](Expressions& expressions) { std::ranges::for_each(expressions, one); };
  const Overloaded rules{[&](Values& values) { std::ranges::for_each(values.rows, all); },
                         [&](Filter& filter) { one(filter.predicate); },
                         [&](Project& project) { all(project.expressions); },
                         [&](Join& join) { one(join.condition); },
                         [&](Aggregate& aggregate) {
                           all(aggregate.keys);
                           all(aggregate.aggregates);
                         },
                         [&](Window& window) { all(window.calls); },
                         [&](Generate& generate) { one(generate.array); },
                         [&](Sort& sort) { all(sort.keys); },
                         [](auto&) {}};
  Plan::Node kind = node->node;
  std::visit(rules, kind);
  return has_changed ? MakePlan(std::move(kind), node->columns, node->inputs) : node;
}

PlanPtr PlanTransform::Apply(const PlanPtr& plan) {
  if (const auto known = results_.find(plan); known != results_.end()) return known->second;
  std::vector<PlanPtr> inputs;
  for (const PlanPtr& input : plan->inputs) inputs.push_back(Apply(input));
  const PlanPtr rebuilt = WithExpressions(WithInputs(plan, std::move(inputs)),
                                          [this](const ExpressionPtr& expression) { return Apply(expression); });
  return results_[plan] = rule_(plan, rebuilt);
}

ExpressionPtr PlanTransform::Apply(const ExpressionPtr& expression) {
  return Rewrite(expression, [this](const ExpressionPtr& part) -> ExpressionPtr {
    const auto* subquery = part->As<Subquery>();
    if (subquery == nullptr) return nullptr;
    Expressions operands;
    for (const ExpressionPtr& operand : part->children) operands.push_back(Apply(operand));
    PlanPtr plan = Apply(subquery->plan);
    if (plan == subquery->plan && operands == part->children) return part;
    return MakeExpression(Subquery{.kind = subquery->kind, .plan = std::move(plan)}, part->type, std::move(operands));
  });
}

PlanPtr ReplaceTables(const PlanPtr& plan, const std::map<TablePtr, PlanPtr>& replacements) {
  const auto replace = [&](const PlanPtr& /*original*/, const PlanPtr& node) {
    const auto found = node->As<Scan>() != nullptr ? replacements.find(node->As<Scan>()->table) : replacements.end();
    if (found == replacements.end()) return node;
    const PlanPtr& rows = found->second;
    if (const auto* scan = rows->As<Scan>()) return MakePlan(*scan, node->columns);
    return MakePlan(Project{MakeReferences(rows->columns)}, node->columns, {rows});
  };
  return PlanTransform(replace).Apply(plan);
}

PlanPtr PruneColumns(const PlanPtr& plan) { return PlanTransform(ColumnPruner(plan)).Apply(plan); }

ExpressionPtr Substitute(const ExpressionPtr& expression, const Columns& columns, const Expressions& values) {
  return Rewrite(expression, [&](const ExpressionPtr& part) -> ExpressionPtr {
    const auto* reference = part->As<ColumnReference>();
    const auto column = reference != nullptr ? std::ranges::find(columns, reference->id, &Column::id) : columns.end();
    return column != columns.end() ? values.at(static_cast<size_t>(column - columns.begin())) : nullptr;
  });
}

std::set<ColumnId> ColumnsIn(const ExpressionPtr& expression) {
  if (const auto* column = expression->As<ColumnReference>()) return {column->id};
  std::set<ColumnId> columns;
  if (const auto* subquery = expression->As<Subquery>()) columns = OuterColumns(subquery->plan);
  for (const ExpressionPtr& child : expression->children) columns.merge(ColumnsIn(child));
  if (const auto* lambda = expression->As<Lambda>()) {
    for (const Column& parameter : lambda->parameters) columns.erase(parameter.id);
  }
  return columns;
}

bool IsOver(const ExpressionPtr& expression, const Columns& columns) {
  return std::ranges::all_of(ColumnsIn(expression),
                             [&](ColumnId id) { return std::ranges::find(columns, id, &Column::id) != columns.end(); });
}

bool HasSubquery(const ExpressionPtr& expression) {
  return AnyOf(expression, [](const Expression& part) { return part.As<Subquery>() != nullptr; });
}

ExpressionPtr WithFilter(const ExpressionPtr& call, ExpressionPtr condition) {
  AggregateCall filtered = std::get<AggregateCall>(call->node);
  filtered.has_filter = true;
  return MakeExpression(std::move(filtered), call->type, Concatenate(call->children, {std::move(condition)}));
}

ExpressionPtr MakeConjunction(Expressions terms) {
  if (terms.size() < 2) return terms.empty() ? MakeBoolean(true) : terms[0];
  return MakeCall("and", std::move(terms));
}

bool IsPlainRead(const PlanPtr& plan) {
  if (plan->As<Project>() != nullptr || plan->As<Filter>() != nullptr) {
    return PlansUsedBy(*plan).size() == 1 && IsPlainRead(plan->inputs[0]);
  }
  return plan->As<Scan>() != nullptr || plan->As<Range>() != nullptr;
}

}  // namespace mlv::plan
