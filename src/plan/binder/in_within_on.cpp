#include "plan/binder/in_within_on.h"

#include <algorithm>

#include "plan/binder.h"
#include "plan/transform.h"
#include "plan/volatility.h"

namespace mlv::plan {
namespace {

bool IsInOverSubquery(const Expression& part) {
  const auto* subquery = part.As<Subquery>();
  return subquery != nullptr && subquery->kind == SubqueryKind::kIn;
}

/// The columns whose conditions become a filter on this input: its own, and those that a term says are equal to one.
std::set<ColumnId> ColumnsThatFilter(const Plan& input, const Expressions& terms) {
  std::set<ColumnId> ids;
  for (const Column& column : input.columns) ids.insert(column.id);
  for (const ExpressionPtr& term : terms) {
    if (!IsCallOf(*term, "=")) continue;
    const auto* one = term->children[0]->As<ColumnReference>();
    const auto* other = term->children[1]->As<ColumnReference>();
    if (one != nullptr && other != nullptr && (ids.contains(one->id) || ids.contains(other->id))) {
      ids.insert({one->id, other->id});
    }
  }
  return ids;
}

bool BecomesFilter(const ExpressionPtr& term, JoinKind kind, const std::set<ColumnId>& on_left,
                   const std::set<ColumnId>& on_right) {
  const std::set<ColumnId> columns = ColumnsIn(term);
  const bool may_filter_left = kind == JoinKind::kInner || kind == JoinKind::kSemi || kind == JoinKind::kRight;
  // Spark offers a term without columns only to the left input.
  const bool may_filter_right = kind != JoinKind::kFull && kind != JoinKind::kRight && !columns.empty();
  return (may_filter_left && std::ranges::includes(on_left, columns)) ||
         (may_filter_right && std::ranges::includes(on_right, columns));
}

/// Adds the columns that are only another name for a constant, which Spark puts in their place.
void AddConstantColumns(const PlanPtr& plan, std::set<ColumnId>& constants) {
  VisitPlans(plan, [&](const PlanPtr& node) {
    const auto* project = node->As<Project>();
    for (size_t index = 0; project != nullptr && index < node->columns.size(); ++index) {
      const ExpressionPtr& value = project->expressions[index];
      if (std::ranges::includes(constants, ColumnsIn(value)) && !HasSubquery(value) &&
          VolatilityOf(value) != Volatility::kRandom) {
        constants.insert(node->columns[index].id);
      }
    }
    // An outer join may put NULL in their place.
    const JoinKind kind = node->As<Join>() != nullptr ? node->As<Join>()->kind : JoinKind::kInner;
    for (size_t side = 0; side < node->inputs.size(); ++side) {
      if (kind != JoinKind::kFull && kind != (side == 0 ? JoinKind::kRight : JoinKind::kLeft)) continue;
      for (const Column& column : node->inputs[side]->columns) constants.erase(column.id);
    }
  });
}

ExpressionPtr SpellOut(const ExpressionPtr& term, const std::set<ColumnId>& constants) {
  return Rewrite(term, [&](const ExpressionPtr& part) -> ExpressionPtr {
    const bool is_negated = IsCallOf(*part, "not");
    const ExpressionPtr& in = is_negated ? part->children[0] : part;
    if (!IsInOverSubquery(*in)) return nullptr;
    if (!std::ranges::includes(constants, ColumnsIn(in))) {
      return is_negated ? MakeIf(in, MakeBoolean(false), MakeBoolean(true)) : part;
    }
    const ExpressionPtr otherwise = MakeIf(MakeCall("not", {in}), MakeBoolean(is_negated), MakeNull(TypeId::kBoolean));
    return MakeIf(in, MakeBoolean(!is_negated), otherwise);
  });
}

}  // namespace

ExpressionPtr SpellOutInWithinOn(const ExpressionPtr& condition, JoinKind kind, const PlanPtr& left,
                                 const PlanPtr& right) {
  if (!AnyOf(condition, IsInOverSubquery)) return condition;
  std::set<ColumnId> constants;
  AddConstantColumns(left, constants);
  AddConstantColumns(right, constants);
  Expressions terms = SplitConjunction(condition);
  const std::set<ColumnId> on_left = ColumnsThatFilter(*left, terms);
  const std::set<ColumnId> on_right = ColumnsThatFilter(*right, terms);
  for (ExpressionPtr& term : terms) {
    if (!BecomesFilter(term, kind, on_left, on_right)) term = SpellOut(term, constants);
  }
  return MakeConjunction(std::move(terms));
}

}  // namespace mlv::plan
