#include "plan/join_graph.h"

#include <algorithm>

#include "plan/transform.h"

namespace mlv::plan {

ExpressionPtr InnerConditionOf(const Plan& node) {
  if (const auto* filter = node.As<Filter>()) return filter->predicate;
  const auto* join = node.As<Join>();
  return join != nullptr && join->kind == JoinKind::kInner && !join->lateral ? join->condition : nullptr;
}

std::set<size_t> InputsRead(const ExpressionPtr& expression, const std::vector<PlanPtr>& inputs) {
  const std::set<ColumnId> read = ColumnsIn(expression);
  std::set<size_t> positions;
  for (size_t index = 0; index < inputs.size(); ++index) {
    if (std::ranges::any_of(inputs[index]->columns, [&](const Column& column) { return read.contains(column.id); }))
      positions.insert(index);
  }
  return positions;
}

ExpressionPtr KeyBelow(const ExpressionPtr& key, const Columns& columns, const Expressions& values) {
  constexpr int kMostParts = 500;
  ExpressionPtr below = Substitute(key, columns, values);
  int parts = 0;
  const auto is_too_much = [&](const Expression& part) {
    return ++parts > kMostParts || part.As<Subquery>() != nullptr;
  };
  return AnyOf(below, is_too_much) ? nullptr : below;
}

}  // namespace mlv::plan
