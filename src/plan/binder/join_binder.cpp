#include "plan/binder/join_binder.h"

#include <algorithm>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "plan/binder/expression_binder.h"
#include "plan/binder/in_within_on.h"
#include "plan/binder/relation_binder.h"
#include "plan/declared_text.h"
#include "plan/functions/resolve.h"
#include "plan/transform.h"

namespace mlv::plan {
namespace {

std::vector<ast::Identifier> CommonColumnNames(const Names& left, const Names& right) {
  std::vector<ast::Identifier> common;
  for (const Name& name : left) {
    const auto is_twin = [&](const Name& other) { return !other.hidden && EqualsIgnoreCase(other.name, name.name); };
    const auto is_known = [&](const ast::Identifier& known) { return EqualsIgnoreCase(known.name, name.name); };
    if (!name.hidden && !name.is_metadata && std::ranges::any_of(right, is_twin) &&
        std::ranges::none_of(common, is_known))
      common.push_back({.name = name.name});
  }
  return common;
}

Name TakeName(Names& names, const ast::Identifier& column) {
  const Scope scope{.names = &names};
  const std::span parts(&column.name, 1);
  // Of several columns of that name, Spark takes the first.
  const auto found = std::ranges::find_if(
      names, [&](const Name& name) { return !name.hidden && EqualsIgnoreCase(name.name, column.name); });
  if (found == names.end()) ThrowUnresolvedName(&scope, parts);
  Name taken = *found;
  names.erase(found);
  return taken;
}

/// The columns of USING come first, once each. Their other copies can still be named with a qualifier.
struct UsingColumns {
  Names visible;
  Names hidden;
  Expressions equalities;

  void Add(Name left, Name right, JoinKind kind, const Settings& settings) {
    equalities.push_back(MakeCall("=", PadForComparison({left.value, right.value}), settings));
    if (kind == JoinKind::kFull) {
      visible.push_back({.name = left.name, .value = MakeCall("coalesce", {left.value, right.value}, settings)});
    } else {
      visible.push_back(kind == JoinKind::kRight ? right : left);
    }
    left.hidden = right.hidden = true;
    if (kind == JoinKind::kFull || kind == JoinKind::kRight) hidden.push_back(std::move(left));
    if (kind == JoinKind::kFull || kind == JoinKind::kInner || kind == JoinKind::kLeft)
      hidden.push_back(std::move(right));
  }
};

bool HasColumnOf(const std::set<ColumnId>& ids, const Plan& input) {
  return std::ranges::any_of(input.columns, [&](const Column& column) { return ids.contains(column.id); });
}

/// Builds a join whose condition has subqueries. DuckDB takes those only in an inner join's condition, so each subquery
/// is computed as a column of the input that it reads.
PlanPtr JoinWithSubqueries(JoinKind kind, const PlanPtr& left, const PlanPtr& right, const ExpressionPtr& condition) {
  ComputedColumns on_left;
  ComputedColumns on_right;
  const ExpressionPtr plain = Rewrite(condition, [&](const ExpressionPtr& part) -> ExpressionPtr {
    // NOT IN stays whole, since it is not the opposite of IN.
    const ExpressionPtr& operand = IsCallOf(*part, "not") ? part->children[0] : part;
    if (operand->As<Subquery>() == nullptr) return nullptr;
    if (!HasColumnOf(ColumnsIn(part), *right)) return on_left.Add(part);
    if (!HasColumnOf(ColumnsIn(part), *left)) return on_right.Add(part);
    ThrowUnsupported("a subquery that reads both sides of an outer, semi or anti join");
  });
  return MakeSelection(MakeJoin(kind, MakeExtension(left, on_left.expressions, on_left.columns),
                                MakeExtension(right, on_right.expressions, on_right.columns), plain),
                       MakeJoin(kind, left, right, plain)->columns);
}

/// Builds a lateral join. `t, LATERAL explode(t.a)` becomes a Generate over `t` instead, since it needs no join, and
/// Spark could not join by a variant or a map.
PlanPtr MakeLateralJoin(JoinKind kind, const PlanPtr& left, const PlanPtr& right, const ExpressionPtr& condition) {
  const auto* outputs = right->As<Project>();
  const Plan* generator = outputs != nullptr ? right->inputs[0].get() : nullptr;
  const auto* seed =
      generator != nullptr && generator->As<Generate>() != nullptr ? generator->inputs[0]->As<Values>() : nullptr;
  if (kind != JoinKind::kInner || seed == nullptr || seed->rows.size() != 1 || !seed->rows[0].empty())
    return MakeJoin(kind, left, right, condition, true);
  const PlanPtr rows = MakePlan(generator->node, Concatenate(left->columns, generator->columns), {left});
  const PlanPtr joined = MakeSelection(MakeExtension(rows, outputs->expressions, right->columns),
                                       Concatenate(left->columns, right->columns));
  return condition ? MakeFilter(joined, condition) : joined;
}

/// Builds a join in a form that DuckDB can run. It cannot run a full, semi or anti join that reads the columns of an
/// enclosing query, so the last two become EXISTS.
PlanPtr MakeRunnableJoin(JoinKind kind, const PlanPtr& left, const PlanPtr& right, const ExpressionPtr& condition) {
  PlanPtr join = MakeJoin(kind, left, right, condition);
  const bool only_filters = kind == JoinKind::kSemi || kind == JoinKind::kAnti;
  const ExpressionPtr& on = join->As<Join>()->condition;
  if ((only_filters || kind == JoinKind::kFull) && !OuterColumns(join).empty()) {
    if (!only_filters) ThrowUnsupported("a full join that reads columns of an enclosing query");
    const ExpressionPtr matches =
        MakeExpression(Subquery{.kind = SubqueryKind::kExists, .plan = MakeFilter(right, on)}, TypeId::kBoolean);
    return MakeFilter(left, kind == JoinKind::kSemi ? matches : MakeCall("not", {matches}));
  }
  if (kind == JoinKind::kInner) return join;
  if (!IsOver(on, Concatenate(left->columns, right->columns)))
    ThrowUnsupported("an outer join whose condition reads columns of an enclosing query");
  return HasSubquery(on) ? JoinWithSubqueries(kind, left, right, on) : join;
}

}  // namespace

BoundRelation BindJoin(const ast::Join& join, const Environment& environment) {
  Environment of_inputs = environment;
  if (join.kind == JoinKind::kInner) of_inputs.filters.push_back(join.on);
  BoundRelation left = BindRelation(*join.left, of_inputs);
  const Scope left_scope{.names = &left.names, .next = environment.outer};
  BoundRelation right = BindRelation(*join.right, of_inputs, &left_scope);
  const bool lateral = HasColumnOf(OuterColumns(right.plan), *left.plan);
  if (lateral && join.kind != JoinKind::kInner && join.kind != JoinKind::kLeft) {
    throw Error(ErrorCode::kInvalidQuery, "LATERAL needs an inner, cross or left join");
  }

  ExpressionPtr condition;
  if (join.on) {
    const Names both = Concatenate(left.names, right.names);
    const Scope scope{.names = &both, .next = environment.outer};
    condition = ExpressionBinder(environment, {.name = "ON", .scope = &scope}).BindPredicate(*join.on);
    if (!lateral) condition = SpellOutInWithinOn(condition, join.kind, left, right, environment.filters);
  }
  UsingColumns shared;
  for (const ast::Identifier& column : join.natural ? CommonColumnNames(left.names, right.names) : join.using_columns) {
    const auto add = [&] {
      shared.Add(TakeName(left.names, column), TakeName(right.names, column), join.kind, environment.settings());
    };
    BindAt(join.natural ? join.right->position : column.position, add);
  }
  if (!shared.equalities.empty()) condition = MakeCall("and", shared.equalities);

  Names names = Concatenate(Concatenate(std::move(shared.visible), shared.hidden), left.names);
  if (join.kind != JoinKind::kSemi && join.kind != JoinKind::kAnti) Append(names, right.names);
  if (lateral) return {.plan = MakeLateralJoin(join.kind, left.plan, right.plan, condition), .names = std::move(names)};
  const auto make = [&] { return MakeRunnableJoin(join.kind, left.plan, right.plan, condition); };
  return {.plan = BindAt(join.on ? join.on->position : join.right->position, make), .names = std::move(names)};
}

}  // namespace mlv::plan
