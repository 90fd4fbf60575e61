#include "plan/used_columns.h"

#include <ranges>

#include "base/overloaded.h"

namespace mlv::plan {
namespace {

class ColumnUse {
 public:
  std::unordered_set<ColumnId> Find(const PlanPtr& root) && {
    std::vector<PlanPtr> nodes;
    VisitPlans(root, [&](const PlanPtr& node) { nodes.push_back(node); });
    UseAll(root->columns);
    // In reverse order, every node comes after all that use it. A correlated subquery is the exception: if two nodes
    // share it, it is met only once, which may be after the node that gives it its outer columns. So the passes repeat
    // until one finds nothing new.
    size_t known = 0;
    do {
      known = used_.size();
      for (const PlanPtr& node : nodes | std::views::reverse) UseInputsOf(*node);
    } while (used_.size() != known);
    return std::move(used_);
  }

 private:
  void UseAll(const Columns& columns) {
    for (const Column& column : columns) used_.insert(column.id);
  }

  void Use(const ExpressionPtr& expression) {
    if (const auto* column = expression->As<ColumnReference>()) used_.insert(column->id);
    const auto* subquery = expression->As<Subquery>();
    if (subquery != nullptr && subquery->kind != SubqueryKind::kExists) UseAll(subquery->plan->columns);
    for (const ExpressionPtr& child : expression->children) Use(child);
  }

  /// Marks what the used ones among `expressions` read. The expressions compute the plan's columns from `first` on.
  void UseWhereNeeded(const Plan& plan, const Expressions& expressions, size_t first) {
    for (size_t index = 0; index < expressions.size(); ++index) {
      if (used_.contains(plan.columns[first + index].id)) Use(expressions[index]);
    }
  }

  void UseWholeRows(const Plan& plan) {
    UseAll(plan.columns);
    for (const PlanPtr& input : plan.inputs) UseAll(input->columns);
  }

  void UseByPosition(const Plan& plan) {
    for (size_t index = 0; index < plan.columns.size(); ++index) {
      if (!used_.contains(plan.columns[index].id)) continue;
      for (const PlanPtr& input : plan.inputs) used_.insert(input->columns[index].id);
    }
  }

  void UseInputsOf(const Plan& plan) {
    const Overloaded rules{
        [&](const Project& project) { UseWhereNeeded(plan, project.expressions, 0); },
        [&](const Aggregate& aggregate) {
          for (const ExpressionPtr& key : aggregate.keys) Use(key);
          UseWhereNeeded(plan, aggregate.aggregates, aggregate.keys.size());
        },
        [&](const Window& window) { UseWhereNeeded(plan, window.calls, plan.inputs[0]->columns.size()); },
        [&](const SetOperation& operation) {
          operation.kind == SetOperator::kUnion&& operation.all ? UseByPosition(plan) : UseWholeRows(plan);
        },
        [&](const Distinct&) { UseWholeRows(plan); },
        [&](const Recursion&) { UseWholeRows(plan); },
        [&](const auto&) {
          for (const ExpressionPtr& expression : ExpressionsOf(plan)) Use(expression);
        }};
    std::visit(rules, plan.node);
  }

  std::unordered_set<ColumnId> used_;
};

}  // namespace

std::unordered_set<ColumnId> UsedColumns(const PlanPtr& plan) { return ColumnUse().Find(plan); }

}  // namespace mlv::plan
