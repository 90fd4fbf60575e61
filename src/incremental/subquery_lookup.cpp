#include "incremental/subquery_lookup.h"

#include <algorithm>

#include "incremental/lookup.h"
#include "plan/transform.h"

namespace mlv::incremental {
namespace {

/// Whether the value may be computed for any row. An enclosing condition may be what keeps it from rows where it fails.
bool IsSafeForAnyRow(const plan::ExpressionPtr& value) { return !plan::HasSubquery(value) && !RaisesInAnsiMode(value); }

class SubqueryNarrowing {
 public:
  SubqueryNarrowing(const plan::PlanPtr& probes, Workspace& workspace, const Lookup& lookup)
      : probes_(probes),
        workspace_(workspace),
        lookup_(lookup),
        correlations_([this](const plan::PlanPtr&, const plan::PlanPtr& node) { return NarrowCorrelation(node); }) {}

  plan::PlanPtr Apply(const plan::PlanPtr& node) {
    std::vector<plan::PlanPtr> inputs = node->inputs;
    if (inputs.size() > 1) inputs[1] = correlations_.Apply(inputs[1]);
    return plan::WithExpressions(plan::WithInputs(node, std::move(inputs)), [&](const plan::ExpressionPtr& value) {
      return plan::Rewrite(correlations_.Apply(value), [&](const auto& part) { return NarrowMembership(*part); });
    });
  }

 private:
  /// The keys get columns of their own, since those of the outer rows must stay outside the subquery.
  Keys KeysOfProbes(std::vector<KeyPart> parts) const {
    const plan::PlanPtr rows = SourcesOf(probes_, parts);
    for (size_t index = 0; index < parts.size(); ++index)
      parts[index].source = plan::MakeReference(rows->columns[index]);
    return FindKeys(rows, std::move(parts), workspace_);
  }

  /// Narrows the input of a filter that equates its rows with the outer row, since rows with other keys cannot pass it.
  plan::PlanPtr NarrowCorrelation(const plan::PlanPtr& node) const {
    const auto* filter = node->As<plan::Filter>();
    if (filter == nullptr) return node;
    const plan::PlanPtr& input = node->inputs[0];
    std::vector<KeyPart> parts = JoinKeyParts(filter->predicate, input->columns, probes_->columns);
    std::erase_if(parts,
                  [](const KeyPart& part) { return !IsSafeForAnyRow(part.target) || !IsSafeForAnyRow(part.source); });
    if (parts.empty() || !CanBeComputedAlone(input)) return node;
    plan::Expressions own = plan::SplitConjunction(filter->predicate);
    std::erase_if(own, [&](const auto& term) { return !plan::IsOver(term, input->columns) || !IsSafeForAnyRow(term); });
    const plan::PlanPtr rows = own.empty() ? input : plan::MakeFilter(input, plan::MakeConjunction(std::move(own)));
    return plan::WithInputs(node, {lookup_(rows, KeysOfProbes(std::move(parts)))});
  }

  /// Where x is not NULL, `x IN (...)` depends only on the members that equal x or are NULL. Returns null to leave the
  /// test as it is.
  plan::ExpressionPtr NarrowMembership(const plan::Expression& test) const {
    const auto* subquery = test.As<plan::Subquery>();
    if (subquery == nullptr || subquery->kind != plan::SubqueryKind::kIn || test.children.size() != 1) return nullptr;
    const plan::ExpressionPtr& value = test.children[0];
    if (value->type.IsNested() || !plan::IsOver(value, probes_->columns) || !IsSafeForAnyRow(value) ||
        !CanBeComputedAlone(subquery->plan)) {
      return nullptr;
    }
    const Keys keys = KeysOfProbes({{.target = plan::MakeReference(subquery->plan->columns[0]), .source = value}});
    if (keys.parts[0].summary.has_null) return nullptr;
    const plan::PlanPtr members =
        plan::MakeSelection(lookup_(subquery->plan, WithNullKey(keys)), subquery->plan->columns);
    return plan::MakeExpression(plan::Subquery{.kind = subquery->kind, .plan = members}, test.type, test.children);
  }

  const plan::PlanPtr& probes_;
  Workspace& workspace_;
  const Lookup& lookup_;
  plan::PlanTransform correlations_;
};

}  // namespace

bool CanBeComputedAlone(const plan::PlanPtr& rows) {
  bool recurses = false;
  plan::VisitPlans(rows, [&](const plan::PlanPtr& node) { recurses |= node->As<plan::RecursionStep>() != nullptr; });
  return !recurses && plan::OuterColumns(rows).empty();
}

bool EvaluatesSubquery(const plan::Plan& node) {
  const auto* join = node.As<plan::Join>();
  return join != nullptr ? join->lateral : std::ranges::any_of(plan::ExpressionsOf(node), plan::HasSubquery);
}

plan::PlanPtr NarrowSubqueries(const plan::PlanPtr& node, const HeldRows& probes, Workspace& workspace,
                               const Lookup& lookup) {
  // Rows that are not really held would bring their columns into the subquery.
  return probes.count ? SubqueryNarrowing(probes.plan, workspace, lookup).Apply(node) : node;
}

}  // namespace mlv::incremental
