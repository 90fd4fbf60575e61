#include "plan/binder/in_within_on.h"

#include <algorithm>

#include "plan/functions/registry.h"
#include "plan/functions/resolve.h"
#include "plan/transform.h"
#include "plan/volatility.h"

namespace mlv::plan {
namespace {

/// Returns the columns on which a term can be pushed down to this input: its own, and any that a term equates to them.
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
  // Spark pushes a term that reads no column down to the left input only.
  const bool may_filter_right = kind != JoinKind::kFull && kind != JoinKind::kRight && !columns.empty();
  return (may_filter_left && std::ranges::includes(on_left, columns)) ||
         (may_filter_right && std::ranges::includes(on_right, columns));
}

/// Adds the plan's columns that are only aliases of constants. Spark's optimiser replaces them by those constants.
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
    // A column on the padded side of an outer join is no longer constant, since it may be NULL.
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
    if (!IsInSubquery(*in)) return nullptr;
    if (!std::ranges::includes(constants, ColumnsIn(in))) {
      return is_negated ? MakeIsNotTrue(in) : part;
    }
    const ExpressionPtr otherwise = MakeIf(MakeCall("not", {in}), MakeBoolean(is_negated), MakeNull(TypeId::kBoolean));
    return MakeIf(in, MakeBoolean(!is_negated), otherwise);
  });
}

/// Whether the value is certain to be NULL when all the columns in `names` are.
bool IsNullWith(const ast::ExpressionPtr& value, const Names& names) {
  const Scope scope{.names = &names};
  if (const auto* column = std::get_if<ast::ColumnReference>(&value->node))
    return FindName(&scope, column->parts).name != nullptr;
  if (const auto* cast = std::get_if<ast::Cast>(&value->node)) return IsNullWith(cast->operand, names);
  const auto* call = std::get_if<ast::Call>(&value->node);
  const FunctionSpec* function = call != nullptr ? FindFunction(call->name) : nullptr;
  if (function == nullptr || call->arguments.empty()) return false;
  const auto is_null = [&](const ast::ExpressionPtr& argument) { return IsNullWith(argument, names); };
  if (function->null_from == NullFrom::kFirstArgument) return is_null(call->arguments[0]);
  return function->null_from == NullFrom::kAnyArgument && std::ranges::any_of(call->arguments, is_null);
}

/// Whether the condition rejects every row in which all the columns in `names` are NULL.
bool RejectsNulls(const ast::ExpressionPtr& condition, const Names& names) {
  if (!condition) return false;
  const auto* call = std::get_if<ast::Call>(&condition->node);
  const std::string name = call != nullptr ? call->name : "";
  const auto rejects = [&](const ast::ExpressionPtr& term) { return RejectsNulls(term, names); };
  if (name == "and") return std::ranges::any_of(call->arguments, rejects);
  if (name == "or") return std::ranges::all_of(call->arguments, rejects);
  return IsNullWith(name == "isnotnull" && call->arguments.size() == 1 ? call->arguments[0] : condition, names);
}

/// Returns the kind to which an outer join simplifies, given that `filters` may reject the rows that it pads with NULL.
JoinKind KindAfterFilters(JoinKind kind, const Names& left, const Names& right,
                          const std::vector<ast::ExpressionPtr>& filters) {
  const auto may_pad = [&](const Names& side) {
    return std::ranges::none_of(filters, [&](const auto& filter) { return RejectsNulls(filter, side); });
  };
  if (kind != JoinKind::kLeft && kind != JoinKind::kRight && kind != JoinKind::kFull) return kind;
  const bool pads_left = kind != JoinKind::kLeft && may_pad(left);
  const bool pads_right = kind != JoinKind::kRight && may_pad(right);
  if (pads_left) return pads_right ? JoinKind::kFull : JoinKind::kRight;
  return pads_right ? JoinKind::kLeft : JoinKind::kInner;
}

}  // namespace

ExpressionPtr SpellOutInWithinOn(const ExpressionPtr& condition, JoinKind kind, const BoundRelation& left,
                                 const BoundRelation& right, const std::vector<ast::ExpressionPtr>& filters) {
  if (!AnyOf(condition, IsInSubquery)) return condition;
  kind = KindAfterFilters(kind, left.names, right.names, filters);
  std::set<ColumnId> constants;
  AddConstantColumns(left.plan, constants);
  AddConstantColumns(right.plan, constants);
  Expressions terms = SplitConjunction(condition);
  const std::set<ColumnId> on_left = ColumnsThatFilter(*left.plan, terms);
  const std::set<ColumnId> on_right = ColumnsThatFilter(*right.plan, terms);
  for (ExpressionPtr& term : terms) {
    if (!BecomesFilter(term, kind, on_left, on_right)) term = SpellOut(term, constants);
  }
  return MakeConjunction(std::move(terms));
}

}  // namespace mlv::plan
