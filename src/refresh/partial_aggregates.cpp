#include "refresh/partial_aggregates.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/engine.h"
#include "incremental/partial_aggregates.h"
#include "lake/hashes.h"
#include "plan/fingerprint.h"
#include "plan/transform.h"
#include "refresh/cost.h"
#include "refresh/workspaces.h"
#include "state/store.h"

namespace mlv::refresh {
namespace {

/// Is given an aggregate as the view's plan has it, and its two halves. Returns its partial results, or null for none.
using PartialsRule =
    std::function<plan::PlanPtr(const plan::PlanPtr& aggregate, const incremental::SplitAggregate& split)>;

bool AreStorable(const plan::Columns& columns) {
  return std::ranges::all_of(columns, [](const plan::Column& column) {
    const DataType& type = column.type.Is(TypeId::kArray) ? column.type.element() : column.type;
    return type.id() >= TypeId::kBoolean && type.id() <= TypeId::kTimestampNtz;
  });
}

bool DependsOnOuterRows(const plan::PlanPtr& node) {
  bool is_in_recursion = false;
  plan::VisitPlans(node,
                   [&](const plan::PlanPtr& part) { is_in_recursion |= part->As<plan::RecursionStep>() != nullptr; });
  return is_in_recursion || !plan::OuterColumns(node).empty();
}

/// Asks the rule about each aggregate that could keep partial results, from the leaves up, and has the plan read those
/// that the rule gives.
plan::PlanPtr WithPartials(const plan::PlanPtr& plan, const PartialsRule& rule) {
  const auto replace = [&](const plan::PlanPtr& original, const plan::PlanPtr& node) {
    const std::optional<incremental::SplitAggregate> split = incremental::Split(node);
    if (!split || !AreStorable(split->partials->columns) || DependsOnOuterRows(node)) return node;
    const plan::PlanPtr partials = rule(original, *split);
    return partials ? plan::WithInputs(split->results, {partials}) : node;
  };
  return plan::PlanTransform(replace).Apply(plan);
}

std::string KeyOfAggregate(const plan::PlanPtr& aggregate) { return lake::HashText(plan::Fingerprint(aggregate)); }

state::Store StoreOfPartials(const write::StagedCommit& commit, const plan::Columns& columns) {
  Schema schema;
  for (const plan::Column& column : columns)
    schema.push_back({.name = fmt::format("c{}", schema.size()), .type = column.type});
  return {commit.lake(), state::FolderOf(commit.folder(), state::kPartialAggregates), state::kPartialAggregates,
          schema};
}

lake::StoredPartials WritePartials(write::StagedCommit& commit, std::string key, const plan::PlanPtr& rows) {
  return {
      .key = std::move(key),
      .files = StoreOfPartials(commit, rows->columns).Append({.plan = rows}, commit.engine(), state::OwnedBy(commit))};
}

}  // namespace

PlanWithPartials BuildPartials(const engine::Query& query, write::StagedCommit& commit, bool of_any_size) {
  PlanWithPartials result;
  const Thresholds& thresholds = commit.engine().thresholds();
  EngineWorkspace workspace(commit.engine(), query.clock_micros);
  result.plan = WithPartials(
      query.plan, [&](const plan::PlanPtr& aggregate, const incremental::SplitAggregate& split) -> plan::PlanPtr {
        const int64_t input_rows = EstimateInputRows(split.partials);
        if (!of_any_size && input_rows < thresholds.state_input_rows) return nullptr;
        const incremental::HeldRows held = workspace.Hold(split.partials);
        if (held.count <= thresholds.state_groups &&
            (of_any_size || held.count <= input_rows / thresholds.state_rows_per_group)) {
          result.partials.push_back(WritePartials(commit, KeyOfAggregate(aggregate), held.plan));
        }
        return held.plan;
      });
  return result;
}

PlanWithPartials AdvancePartials(const plan::PlanPtr& plan, const std::vector<lake::StoredPartials>& stored,
                                 write::StagedCommit& commit, incremental::Derivation& derivation) {
  if (stored.empty()) return {.plan = plan};
  PlanWithPartials result;
  result.plan = WithPartials(
      plan, [&](const plan::PlanPtr& aggregate, const incremental::SplitAggregate& split) -> plan::PlanPtr {
        const auto old = std::ranges::find(stored, KeyOfAggregate(aggregate), &lake::StoredPartials::key);
        if (old == stored.end() ||
            !state::AreIntact(state::FolderOf(commit.folder(), state::kPartialAggregates), old->files))
          return nullptr;
        const plan::Columns& columns = split.partials->columns;
        const plan::TablePtr table = StoreOfPartials(commit, columns).Read(old->files);
        plan::PlanPtr before = plan::MakePlan(plan::Scan{table}, columns);
        const incremental::Change change = derivation.SettledChangeOf(split.partials->inputs[0]);
        if (change.empty()) {
          result.partials.push_back(*old);
          return before;
        }
        const incremental::HeldRows after =
            derivation.workspace().Hold(MergeChange(split, before, change, derivation.workspace()));
        const plan::TablePtr& held = std::get<plan::Scan>(after.plan->node).table;
        derivation.AddTable(held, {.before = table, .added = held, .removed = table});
        if (after.count <= 2 * commit.engine().thresholds().state_groups)
          result.partials.push_back(WritePartials(commit, old->key, after.plan));
        return after.plan;
      });
  return result;
}

}  // namespace mlv::refresh
