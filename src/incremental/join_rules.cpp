#include <set>

#include "base/append.h"
#include "incremental/lookup.h"
#include "incremental/rules.h"
#include "plan/transform.h"

namespace mlv::incremental {
namespace {

/// Returns the old left rows that match a row of the right side's change.
HeldRows RowsWithChangedMatches(const plan::PlanPtr& old_left, const Change& right,
                                const plan::ExpressionPtr& condition, Workspace& workspace) {
  const Keys keys = FindKeys(right.rows, JoinKeyParts(condition, old_left->columns, right.columns()), workspace);
  plan::PlanPtr candidates = Narrow(old_left, keys, workspace);
  // An engine may move a semi join below the joins that keep bad values from its condition.
  if (RaisesInAnsiMode(condition) && !plan::IsPlainRead(candidates)) candidates = workspace.Hold(candidates).plan;
  return workspace.Hold(plan::MakeJoin(plan::JoinKind::kSemi, candidates, keys.rows, condition));
}

plan::PlanPtr PaddedWithNulls(const plan::PlanPtr& rows, const plan::Columns& columns) {
  plan::Expressions nulls;
  for (const plan::Column& column : columns) nulls.push_back(plan::MakeNull(column.type));
  return plan::MakeExtension(rows, nulls, columns);
}

/// All that decides whether a left row has any match: the right rows that pass the terms on them alone, reduced to the
/// columns that the remaining terms read.
struct MatchTest {
  plan::PlanPtr right;
  plan::ExpressionPtr condition;
};

MatchTest ReduceToMatchTest(const plan::PlanPtr& right, const plan::ExpressionPtr& condition) {
  plan::Expressions own;
  plan::Expressions joint;
  for (const plan::ExpressionPtr& term : plan::SplitConjunction(condition))
    (plan::IsOver(term, right->columns) ? own : joint).push_back(term);
  MatchTest test{.right = own.empty() ? right : plan::MakeFilter(right, plan::MakeConjunction(std::move(own))),
                 .condition = plan::MakeConjunction(std::move(joint))};
  const std::set<plan::ColumnId> read = plan::ColumnsIn(test.condition);
  plan::Columns columns = right->columns;
  if (std::erase_if(columns, [&](const plan::Column& column) { return !read.contains(column.id); }) > 0)
    test.right = plan::MakeSelection(test.right, columns);
  return test;
}

/// A x new(R) - A x old(R). The matched rows of a left join are linear in R, so only its padded ones need a lookup.
Change ChangeOfMatches(const plan::Join& join, const plan::PlanPtr& affected, const plan::PlanPtr& right,
                       Derivation& derivation) {
  std::vector<KeyPart> parts = JoinKeyParts(join.condition, right->columns, affected->columns);
  if (parts.empty() || RaisesInAnsiMode(join.condition)) {
    return Difference(LookupJoin(join.kind, affected, right, join.condition, derivation.workspace()),
                      LookupJoin(join.kind, affected, derivation.Old(right), join.condition, derivation.workspace()));
  }
  const MatchTest test = ReduceToMatchTest(right, join.condition);
  const Forms matches = derivation.LookUp(test.right, FindKeys(affected, std::move(parts), derivation.workspace()));
  const bool is_left = join.kind == plan::JoinKind::kLeft;
  const auto tested = [&](const plan::PlanPtr& form) {
    const plan::PlanPtr rows =
        plan::MakeJoin(is_left ? plan::JoinKind::kAnti : join.kind, affected, form, test.condition);
    return is_left ? PaddedWithNulls(rows, right->columns) : rows;
  };
  Change flipped = Difference(tested(matches.after), tested(matches.before));
  if (!is_left) return flipped;
  const Change change = derivation.HeldChangeOf(right);
  return Sum(Concatenate(affected->columns, right->columns),
             {change.WithRows(plan::MakeJoin(plan::JoinKind::kInner, affected, change.rows, join.condition)), flipped});
}

/// A left, semi or anti join is linear in L. With A the rows of old(L) that match a row of change(R):
///
///     change(L x R) = change(L) x new(R) + A x new(R) - A x old(R)
Change ChangeOfLeftJoin(const plan::PlanPtr& node, const plan::Join& join, Derivation& derivation) {
  const plan::PlanPtr& left = node->inputs[0];
  const plan::PlanPtr& right = node->inputs[1];
  Workspace& workspace = derivation.workspace();
  std::vector<Change> terms;
  if (const Change change = derivation.NetChangeOf(left); !change.empty()) {
    terms.push_back(change.WithRows(LookupJoin(join.kind, change.rows, right, join.condition, workspace)));
  }
  if (const Change change = derivation.HeldChangeOf(right); !change.empty()) {
    const HeldRows affected = RowsWithChangedMatches(derivation.Old(left), change, join.condition, workspace);
    if (affected.count != 0) terms.push_back(ChangeOfMatches(join, affected.plan, right, derivation));
  }
  return Sum(node->columns, terms);
}

/// A full join is a left join, and the right rows that match nothing.
Change ChangeOfFullJoin(const plan::PlanPtr& node, const plan::Join& join, Derivation& derivation) {
  const plan::PlanPtr& left = node->inputs[0];
  const plan::PlanPtr& right = node->inputs[1];
  const plan::PlanPtr unmatched = plan::MakeJoin(plan::JoinKind::kAnti, right, left, join.condition);
  return Sum(node->columns, {derivation.ChangeOf(plan::MakeJoin(plan::JoinKind::kLeft, left, right, join.condition)),
                             derivation.ChangeOf(PaddedWithNulls(unmatched, left->columns))});
}

}  // namespace

/// change(A x B x C) = change(A) x new(B) x new(C) + old(A) x change(B) x new(C) + old(A) x old(B) x change(C)
Change ChangeOfInnerJoins(const plan::PlanPtr& node, const InnerJoins& joins, Derivation& derivation) {
  std::vector<Change> terms;
  InnerJoins forms = joins;
  for (size_t index = 0; index < joins.inputs.size(); ++index) {
    const Change change = derivation.NetChangeOf(joins.inputs[index]);
    if (change.empty()) continue;
    forms.inputs[index] = change.rows;
    terms.push_back(change.WithRows(JoinOutward(forms, index, derivation.workspace())));
    forms.inputs[index] = derivation.Old(joins.inputs[index]);
  }
  return Sum(node->columns, terms);
}

Change ChangeOfJoin(const plan::PlanPtr& node, Derivation& derivation) {
  const auto& join = std::get<plan::Join>(node->node);
  if (join.kind == plan::JoinKind::kFull) return ChangeOfFullJoin(node, join, derivation);
  if (join.kind != plan::JoinKind::kRight) return ChangeOfLeftJoin(node, join, derivation);
  return derivation.ChangeOf(plan::MakeJoin(plan::JoinKind::kLeft, node->inputs[1], node->inputs[0], join.condition));
}

}  // namespace mlv::incremental
