// A node that evaluates a subquery for each row of its input I is linear in I. With A the rows of old(I) for which the
// subquery may now give another result:
//
//     change = new_node(change(I)) + new_node(A) - old_node(A)
#include <algorithm>

#include "incremental/lookup.h"
#include "incremental/rules.h"
#include "incremental/subquery_lookup.h"

namespace mlv::incremental {
namespace {

/// The keys of the outer rows that a change concerns. Keys without parts mean all rows, and nullopt means none.
using OuterKeys = std::optional<Keys>;

OuterKeys AllRowsIfChanged(const plan::PlanPtr& subquery, Derivation& derivation) {
  const bool has_changed = !derivation.HeldChangeOf(subquery).empty();
  return has_changed ? OuterKeys(Keys()) : std::nullopt;
}

/// An outer row is concerned only if a changed row passes the filter for it.
OuterKeys KeysOfCorrelation(const plan::PlanPtr& filter, const plan::Columns& outer, Derivation& derivation) {
  const plan::PlanPtr& input = filter->inputs[0];
  const plan::ExpressionPtr& predicate = std::get<plan::Filter>(filter->node).predicate;
  plan::Expressions own = plan::SplitConjunction(predicate);
  std::erase_if(own, [&](const plan::ExpressionPtr& term) { return !plan::IsOver(term, input->columns); });
  const plan::PlanPtr filtered = plan::MakeFilter(input, plan::MakeConjunction(std::move(own)));
  const Change change = derivation.HeldChangeOf(filtered);
  if (change.empty()) return std::nullopt;
  return FindKeys(change.rows, JoinKeyParts(predicate, outer, input->columns), derivation.workspace());
}

/// Goes down the subquery for as long as all that has changed is in one input.
OuterKeys FindConcernedKeys(const plan::PlanPtr& subquery, const plan::Columns& outer, Derivation& derivation) {
  if (plan::OuterColumns(subquery).empty()) return AllRowsIfChanged(subquery, derivation);
  std::vector<plan::PlanPtr> changed = plan::PlansUsedBy(*subquery);
  std::erase_if(changed, [&](const plan::PlanPtr& used) { return !derivation.ReadsChangedTable(used); });
  if (changed.size() != 1 || std::ranges::count(subquery->inputs, changed[0]) == 0 ||
      subquery->As<plan::Recursion>() != nullptr) {
    return Keys();
  }
  if (subquery->As<plan::Filter>() != nullptr && plan::OuterColumns(changed[0]).empty()) {
    return KeysOfCorrelation(subquery, outer, derivation);
  }
  return FindConcernedKeys(changed[0], outer, derivation);
}

/// `x IN (...)` may change where x is a value that came or went. It may also change where x is NULL, if the subquery
/// was or is empty, and anywhere if a NULL came or went.
OuterKeys KeysOfMembership(const plan::Expression& membership, const plan::PlanPtr& subquery, Derivation& derivation) {
  Workspace& workspace = derivation.workspace();
  const Change change = derivation.HeldChangeOf(subquery);
  if (change.empty()) return std::nullopt;
  const plan::Column& member = subquery->columns[0];
  KeyPart part{.target = membership.children[0], .source = plan::MakeReference(member), .matches_null = true};
  if (plan::HasSubquery(part.target)) return Keys();
  const Keys keys = FindKeys(change.rows, {std::move(part)}, workspace);
  return keys.parts[0].summary.has_null ? Keys() : WithNullKey(keys);
}

/// Returns the node's old and new form, valid only for `probes`. What its subqueries need of their tables is read once.
Forms FormsForProbes(const plan::PlanPtr& node, const HeldRows& probes, Derivation& derivation) {
  std::map<plan::PlanPtr, plan::PlanPtr> new_rows;
  const plan::PlanPtr narrowed =
      NarrowSubqueries(node, probes, derivation.workspace(), [&](const plan::PlanPtr& rows, const Keys& keys) {
        const Forms found = derivation.LookUp(rows, keys);
        new_rows[found.before] = found.after;
        return found.before;
      });
  plan::PlanTransform renewal([&](const plan::PlanPtr& original, const plan::PlanPtr& rebuilt) {
    return new_rows.contains(original) ? new_rows.at(original) : rebuilt;
  });
  return {.before = derivation.Old(narrowed), .after = renewal.Apply(narrowed)};
}

Change ChangeOfEvaluation(const plan::PlanPtr& node, const OuterKeys& concerned, Derivation& derivation) {
  if (!concerned) return ChangeOfRowwise(node, derivation);
  const plan::PlanPtr& input = node->inputs[0];
  Workspace& workspace = derivation.workspace();
  const bool concerns_all = concerned->parts.empty();
  plan::PlanPtr affected = derivation.Old(input);
  if (concerns_all) {
    workspace.ExpectFullPass(node, "its subquery");
  } else {
    const HeldRows held = workspace.Hold(Restrict(affected, *concerned, workspace));
    if (held.count == 0) return ChangeOfRowwise(node, derivation);
    affected = held.plan;
  }
  Change renewed = Sum(input->columns, {derivation.NetChangeOf(input), Insertion(affected)});
  Forms forms{.before = derivation.Old(node), .after = node};
  if (!concerns_all) {
    const HeldRows probes = workspace.Hold(renewed.rows);
    renewed.rows = probes.plan;
    forms = FormsForProbes(node, probes, derivation);
  }
  return Sum(node->columns, {PassThrough(forms.after, renewed), PassThrough(forms.before, Deletion(affected))});
}

/// Returns the subquery that the expression is, or null. `NOT IN` counts as one test and not two, because where SQL
/// gives NULL, both it and `IN` are FALSE.
const plan::Expression* AsSubqueryTest(const plan::Expression& expression) {
  if (expression.As<plan::Subquery>() != nullptr) return &expression;
  const auto* negated = plan::IsCallOf(expression, "not") ? expression.children[0]->As<plan::Subquery>() : nullptr;
  return negated != nullptr && negated->kind == plan::SubqueryKind::kIn ? expression.children[0].get() : nullptr;
}

/// Returns a changed subquery that has no other changed one in its operands, or null if the expressions have none.
plan::ExpressionPtr FindChangedSubquery(const plan::Expressions& expressions, Derivation& derivation) {
  for (const plan::ExpressionPtr& expression : expressions) {
    const plan::Expression* test = AsSubqueryTest(*expression);
    const plan::Expressions& operands = test != nullptr ? test->children : expression->children;
    if (plan::ExpressionPtr inner = FindChangedSubquery(operands, derivation)) return inner;
    if (test != nullptr && derivation.ReadsChangedTable(test->As<plan::Subquery>()->plan)) return expression;
  }
  return nullptr;
}

/// Whether the node only adds the subquery to its input's columns.
bool OnlyAdds(const plan::Plan& node, const plan::ExpressionPtr& subquery) {
  const auto* project = node.As<plan::Project>();
  return project != nullptr && std::ranges::all_of(project->expressions, [&](const plan::ExpressionPtr& value) {
           return value == subquery || value->As<plan::ColumnReference>() != nullptr;
         });
}

/// Returns a plan with the same rows, in which a node of its own computes the subquery as a column.
plan::PlanPtr WithSubqueryAsColumn(const plan::PlanPtr& node, const plan::ExpressionPtr& subquery) {
  const plan::Column result = plan::NewColumn("subquery", subquery->type);
  const plan::PlanPtr extended = plan::WithInputs(node, {plan::MakeExtension(node->inputs[0], {subquery}, {result})});
  const plan::PlanPtr replaced = plan::WithExpressions(extended, [&](const plan::ExpressionPtr& expression) {
    return plan::Rewrite(expression, [&](const plan::ExpressionPtr& part) {
      if (part == subquery) return plan::MakeReference(result);
      return AsSubqueryTest(*part) == subquery.get() ? part : nullptr;
    });
  });
  return plan::MakeSelection(replaced, node->columns);
}

}  // namespace

Change ChangeWithSubquery(const plan::PlanPtr& node, Derivation& derivation) {
  if (node->inputs.size() != 1) return ChangeByRecomputing(node, derivation, "its subquery");
  const plan::ExpressionPtr expression = FindChangedSubquery(plan::ExpressionsOf(*node), derivation);
  if (!OnlyAdds(*node, expression)) return derivation.ChangeOf(WithSubqueryAsColumn(node, expression));
  const plan::Expression& test = *AsSubqueryTest(*expression);
  const auto& subquery = std::get<plan::Subquery>(test.node);
  const bool is_plain_membership =
      subquery.kind == plan::SubqueryKind::kIn && plan::OuterColumns(subquery.plan).empty();
  return ChangeOfEvaluation(node,
                            is_plain_membership
                                ? KeysOfMembership(test, subquery.plan, derivation)
                                : FindConcernedKeys(subquery.plan, node->inputs[0]->columns, derivation),
                            derivation);
}

Change ChangeOfLateralJoin(const plan::PlanPtr& node, Derivation& derivation) {
  const plan::PlanPtr& right = node->inputs[1];
  if (!derivation.ReadsChangedTable(right)) return ChangeOfRowwise(node, derivation);
  return ChangeOfEvaluation(node, FindConcernedKeys(right, node->inputs[0]->columns, derivation), derivation);
}

}  // namespace mlv::incremental
