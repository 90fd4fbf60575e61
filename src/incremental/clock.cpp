#include "incremental/clock.h"

#include <algorithm>
#include <set>
#include <span>

#include "base/append.h"
#include "incremental/rules.h"
#include "plan/coercion.h"
#include "plan/functions/function.h"
#include "plan/functions/resolve.h"
#include "plan/join_graph.h"
#include "plan/transform.h"

namespace mlv::incremental {
namespace {

bool IsClockCall(const plan::Expression& part) {
  const auto* call = part.As<plan::Call>();
  return call != nullptr && (call->function->volatility == plan::Volatility::kDate ||
                             call->function->volatility == plan::Volatility::kClock);
}

bool HasClockBelow(const plan::PlanPtr& plan) { return plan::VolatilityOf(plan) != plan::Volatility::kImmutable; }

/// Computes the operands of a comparison that read no column, since only literals let a scan skip files.
plan::ExpressionPtr WithLiteralBound(const plan::ExpressionPtr& term, Workspace& workspace) {
  if (term->As<plan::Call>() == nullptr || term->children.size() != 2) return term;
  plan::Expressions operands = term->children;
  for (plan::ExpressionPtr& operand : operands) {
    if (!operand->type.IsDatetime() || operand->As<plan::Literal>() != nullptr || !plan::ColumnsIn(operand).empty())
      continue;
    const HeldRows held = workspace.Hold(plan::MakeProject(plan::MakeValues({}, {Row()}), {operand}, {"bound"}));
    if (held.count) operand = plan::MakeLiteral(workspace.Read(held.plan).at(0).at(0), operand->type);
  }
  return plan::MakeExpression(term->node, term->type, std::move(operands));
}

/// Returns a condition that holds where `term` does not. It is valid only for rows that meet `counterpart`, the same
/// term at another instant.
plan::ExpressionPtr Failing(const plan::ExpressionPtr& term, const plan::ExpressionPtr& counterpart) {
  const auto is_bound = [](const plan::ExpressionPtr& operand) {
    return operand->As<plan::Literal>() != nullptr && !operand->As<plan::Literal>()->value.is_null();
  };
  // A column that met the other bound is not NULL, so the opposite comparison will do, and by that a scan skips files.
  for (const auto& [name, opposite] : {std::pair(">", "<="), {">=", "<"}, {"<", ">="}, {"<=", ">"}}) {
    if (!plan::IsCallOf(*term, name)) continue;
    for (size_t side = 0; side < 2; ++side) {
      if (is_bound(term->children[side]) &&
          plan::AreEquivalent(term->children[1 - side], counterpart->children[1 - side]))
        return plan::MakeCall(opposite, term->children);
    }
  }
  return plan::MakeIsNotTrue(term);
}

/// Copies a plan, because a scan that several filters share skips no file for any of them.
plan::PlanPtr Unshared(const plan::PlanPtr& rows) {
  const auto copy = [](const plan::PlanPtr&, const plan::PlanPtr& node) {
    return std::make_shared<const plan::Plan>(*node);
  };
  return plan::PlanTransform(copy).Apply(rows);
}

/// Returns one plan for each term of `other`: the rows that meet all of `met`, and for which that term is the first to
/// fail.
std::vector<plan::PlanPtr> MeetingOnly(const plan::PlanPtr& rows, const plan::Expressions& met,
                                       const plan::Expressions& other) {
  std::vector<plan::PlanPtr> parts;
  plan::Expressions conditions = met;
  for (size_t index = 0; index < other.size(); ++index) {
    parts.push_back(plan::MakeFilter(
        Unshared(rows), plan::MakeConjunction(Concatenate(conditions, {Failing(other[index], met[index])}))));
    conditions.push_back(other[index]);
  }
  return parts;
}

}  // namespace

bool ReadsClock(const plan::ExpressionPtr& expression) { return plan::AnyOf(expression, IsClockCall); }

bool NodeReadsClock(const plan::Plan& node) { return std::ranges::any_of(plan::ExpressionsOf(node), ReadsClock); }

plan::ExpressionPtr WithClockAt(const plan::ExpressionPtr& expression, int64_t clock_micros) {
  return plan::Rewrite(expression, [&](const plan::ExpressionPtr& part) -> plan::ExpressionPtr {
    if (!IsClockCall(*part)) return nullptr;
    return plan::MakeCast(plan::MakeLiteral(Value(clock_micros), TypeId::kTimestamp), part->type, CastMode::kLegacy,
                          std::get<plan::Call>(part->node).settings.time_zone);
  });
}

bool OnlyFiltersReadClock(const plan::PlanPtr& plan) {
  if (!plan) return false;
  bool is_so = true;
  plan::VisitPlans(plan, [&](const plan::PlanPtr& node) {
    const auto* join = node->As<plan::Join>();
    if (node->As<plan::Recursion>() != nullptr || (join != nullptr && join->lateral)) is_so &= !HasClockBelow(node);
    const std::vector<plan::PlanPtr> used = plan::PlansUsedBy(*node);
    is_so &= std::ranges::none_of(std::span(used).subspan(node->inputs.size()), HasClockBelow);
    if (!NodeReadsClock(*node)) return;
    const plan::ExpressionPtr condition = plan::InnerConditionOf(*node);
    is_so &= condition && std::ranges::none_of(plan::SplitConjunction(condition), [](const plan::ExpressionPtr& term) {
               return ReadsClock(term) && plan::HasSubquery(term);
             });
  });
  return is_so;
}

// change = now(change of R) + (R_old that meets now, and not then) - (R_old that met then, and not now)
Change ChangeOfClockFilter(const plan::PlanPtr& node, int64_t earlier_micros, Derivation& derivation) {
  plan::Expressions steady;
  plan::Expressions now;
  plan::Expressions then;
  for (const plan::ExpressionPtr& term : plan::SplitConjunction(std::get<plan::Filter>(node->node).predicate)) {
    if (!ReadsClock(term)) {
      steady.push_back(term);
      continue;
    }
    now.push_back(WithLiteralBound(term, derivation.workspace()));
    then.push_back(WithLiteralBound(WithClockAt(term, earlier_micros), derivation.workspace()));
  }
  plan::PlanPtr old = derivation.Old(node->inputs[0]);
  if (!steady.empty()) old = plan::MakeFilter(old, plan::MakeConjunction(std::move(steady)));
  std::vector terms{ChangeOfRowwise(node, derivation)};
  for (const plan::PlanPtr& entering : MeetingOnly(old, now, then)) terms.push_back(Insertion(entering));
  for (const plan::PlanPtr& leaving : MeetingOnly(old, then, now)) terms.push_back(Deletion(leaving));
  Change change = Sum(node->columns, terms);
  // If the terms read only one column, its value alone decides whether a row meets them now. Every inserted row does,
  // and no deleted row does.
  const std::set<plan::ColumnId> read = plan::ColumnsIn(plan::MakeConjunction(now));
  if (read.size() == 1 && !terms[0].has_deletions) {
    change.disjoint_columns = {*read.begin()};
    change.is_net = true;
  }
  return change;
}

}  // namespace mlv::incremental
