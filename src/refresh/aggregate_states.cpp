#include "refresh/aggregate_states.h"

#include <algorithm>

#include "incremental/partial_aggregates.h"
#include "lake/state_files.h"
#include "refresh/cost.h"
#include "refresh/workspaces.h"

namespace mlv::refresh {
namespace {

using StateRule = std::function<plan::PlanPtr(int64_t node, const incremental::SplitAggregate& split)>;

bool DependsOnOuterRows(const plan::PlanPtr& node) {
  bool is_in_recursion = false;
  plan::VisitPlans(node,
                   [&](const plan::PlanPtr& part) { is_in_recursion |= part->As<plan::RecursionStep>() != nullptr; });
  return is_in_recursion || !plan::OuterColumns(node).empty();
}

/// Numbers the aggregates that could have a state, from the leaves up. Where the rule gives partial results for one,
/// the plan reads those.
plan::PlanPtr WithStates(const plan::PlanPtr& plan, const StateRule& rule) {
  int64_t count = 0;
  const auto replace = [&](const plan::PlanPtr&, const plan::PlanPtr& node) {
    const std::optional<incremental::SplitAggregate> split = incremental::Split(node);
    if (!split || !lake::CanBeState(split->partials->columns) || DependsOnOuterRows(node)) return node;
    const plan::PlanPtr partials = rule(count++, *split);
    return partials ? plan::WithInputs(split->results, {partials}) : node;
  };
  return plan::PlanTransform(replace).Apply(plan);
}

}  // namespace

PlanWithStates BuildStates(const engine::Query& query, lake::StagedCommit& commit, bool of_any_size) {
  PlanWithStates result;
  const Thresholds& thresholds = commit.engine().thresholds();
  EngineWorkspace workspace(commit.engine(), query.clock_micros);
  result.plan = WithStates(query.plan, [&](int64_t node, const incremental::SplitAggregate& split) -> plan::PlanPtr {
    const int64_t input_rows = EstimateInputRows(split.partials);
    if (!of_any_size && input_rows < thresholds.state_input_rows) return nullptr;
    const incremental::HeldRows held = workspace.Hold(split.partials);
    if (held.count <= thresholds.state_groups &&
        (of_any_size || held.count <= input_rows / thresholds.state_rows_per_group)) {
      result.states.push_back(lake::WriteState(commit, node, held.plan));
    }
    return held.plan;
  });
  return result;
}

PlanWithStates AdvanceStates(const plan::PlanPtr& plan, const std::vector<lake::State>& stored,
                             lake::StagedCommit& commit, incremental::Derivation& derivation) {
  if (stored.empty()) return {.plan = plan};
  PlanWithStates result;
  result.plan = WithStates(plan, [&](int64_t node, const incremental::SplitAggregate& split) -> plan::PlanPtr {
    const auto state = std::ranges::find(stored, node, &lake::State::node);
    const plan::Columns& columns = split.partials->columns;
    const plan::TablePtr table =
        state == stored.end() ? nullptr : lake::ReadState(commit.lake(), commit.folder(), *state, columns);
    if (!table) return nullptr;
    plan::PlanPtr before = plan::MakePlan(plan::Scan{table}, columns);
    const incremental::Change change = derivation.SettledChangeOf(split.partials->inputs[0]);
    if (change.empty()) {
      result.states.push_back(*state);
      return before;
    }
    const incremental::HeldRows after =
        derivation.workspace().Hold(MergeChange(split, before, change, derivation.workspace()));
    const plan::TablePtr& held = std::get<plan::Scan>(after.plan->node).table;
    derivation.AddTable(held, {.before = table, .added = held, .removed = table});
    if (after.count <= 2 * commit.engine().thresholds().state_groups)
      result.states.push_back(lake::WriteState(commit, node, after.plan));
    return after.plan;
  });
  return result;
}

}  // namespace mlv::refresh
