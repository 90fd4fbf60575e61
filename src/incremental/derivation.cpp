#include "incremental/derivation.h"

#include <algorithm>

#include "base/error.h"
#include "base/overloaded.h"
#include "incremental/clock.h"
#include "incremental/inner_joins.h"
#include "incremental/lookup.h"
#include "incremental/rules.h"

namespace mlv::incremental {
namespace {

Change ChangeOfLimit(const plan::PlanPtr& node, Derivation& derivation) {
  if (derivation.HeldChangeOf(node->inputs[0]).empty()) return {};
  return ChangeByRecomputing(node, derivation, "its LIMIT");
}

Change ApplyRule(const plan::PlanPtr& node, Derivation& derivation) {
  if (const plan::PlanPtr separated = SeparateSubqueryTerms(node)) return derivation.ChangeOf(separated);
  const std::optional<int64_t>& earlier_clock = derivation.earlier_clock();
  if (const std::optional<InnerJoins> joins = AsInnerJoins(node)) {
    // The conditions on a single input have become filters of that input.
    if (earlier_clock && std::ranges::any_of(joins->conditions, ReadsClock))
      return ChangeByRecomputing(node, derivation, "its join by the clock");
    return ChangeOfInnerJoins(node, *joins, derivation);
  }
  if (earlier_clock && NodeReadsClock(*node)) return ChangeOfClockFilter(node, *earlier_clock, derivation);
  if (std::ranges::any_of(plan::ExpressionsOf(*node),
                          [&](const auto& part) { return derivation.ReadsChangedTable(part); })) {
    return ChangeWithSubquery(node, derivation);
  }
  const auto reads_no_table = []() -> Change { ThrowInternal("a node that reads no table has changed"); };
  const Overloaded rules{
      [&](const plan::Scan&) { return ChangeOfScan(node, derivation); },
      [&](const plan::Values&) { return reads_no_table(); },
      [&](const plan::Range&) { return reads_no_table(); },
      [&](const plan::RecursionStep&) { return reads_no_table(); },
      [&](const plan::Filter&) { return ChangeOfRowwise(node, derivation); },
      [&](const plan::Project&) { return ChangeOfRowwise(node, derivation); },
      [&](const plan::Generate&) { return ChangeOfRowwise(node, derivation); },
      [&](const plan::Sort&) { return derivation.ChangeOf(node->inputs[0]); },
      [&](const plan::Join& join) {
        return join.lateral ? ChangeOfLateralJoin(node, derivation) : ChangeOfJoin(node, derivation);
      },
      [&](const plan::Aggregate&) { return ChangeOfGroups(node, derivation); },
      [&](const plan::Window&) { return ChangeOfWindow(node, derivation); },
      [&](const plan::Distinct&) { return ChangeOfGroups(node, derivation); },
      [&](const plan::SetOperation&) { return ChangeOfSetOperation(node, derivation); },
      [&](const plan::Limit&) { return ChangeOfLimit(node, derivation); },
      [&](const plan::Recursion&) { return ChangeByRecomputing(node, derivation, "its recursion"); }};
  return std::visit(rules, node->node);
}

}  // namespace

Derivation::Derivation(TableChanges tables, Workspace& workspace, std::optional<int64_t> earlier_clock)
    : tables_(std::move(tables)),
      workspace_(workspace),
      earlier_clock_(earlier_clock),
      old_forms_([this](const plan::PlanPtr&, const plan::PlanPtr& node) {
        if (earlier_clock_ && NodeReadsClock(*node))
          return plan::WithExpressions(node, [&](const auto& part) { return WithClockAt(part, *earlier_clock_); });
        const auto* scan = node->As<plan::Scan>();
        if (scan == nullptr || !tables_.contains(scan->table)) return node;
        return plan::MakePlan(plan::Scan{ChangeOf(*scan).before}, node->columns);
      }) {}

Change Derivation::ChangeOf(const plan::PlanPtr& node) {
  if (!ReadsChangedTable(node)) return {};
  if (const auto known = changes_.find(node); known != changes_.end()) return known->second;
  const Change change = ApplyRule(node, *this);
  return changes_[node] = change;
}

Change Derivation::NetChangeOf(const plan::PlanPtr& node) {
  const Change net = NetAndHold(ChangeOf(node), workspace_);
  return changes_[node] = net;
}

Change Derivation::HeldChangeOf(const plan::PlanPtr& node) {
  const Change held = Hold(NetChangeOf(node), workspace_);
  return changes_[node] = held;
}

Forms Derivation::LookUp(const plan::PlanPtr& node, const Keys& keys) {
  return WithChange(node, workspace_.Hold(Restrict(Old(node), keys, workspace_)).plan);
}

Forms Derivation::WithChange(const plan::PlanPtr& node, const plan::PlanPtr& before) {
  const Change both = Sum(node->columns, {Insertion(before), HeldChangeOf(node)});
  return {.before = before, .after = InsertedRows(both.is_net ? both : Net(both))};
}

}  // namespace mlv::incremental
