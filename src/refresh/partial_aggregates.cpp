#include "refresh/partial_aggregates.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/engine.h"
#include "incremental/partial_aggregates.h"
#include "incremental/top_rows.h"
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

/// Is given a limit as the view's plan has it. Returns its state, or null for none.
using TopRowsRule = std::function<plan::PlanPtr(const plan::PlanPtr& limit, const incremental::TopRows& top)>;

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

/// Asks the rules about each aggregate and limit that could keep partial results, from the leaves up, and has the plan
/// read those that the rules give.
plan::PlanPtr WithPartials(const plan::PlanPtr& plan, incremental::Workspace& workspace, const PartialsRule& rule,
                           const TopRowsRule& top_rule) {
  const auto replace = [&](const plan::PlanPtr& original, const plan::PlanPtr& node) {
    if (const std::optional<incremental::TopRows> top = incremental::TopRows::Of(node, workspace)) {
      if (!AreStorable(top->columns()) || DependsOnOuterRows(node)) return node;
      const plan::PlanPtr state = top_rule(original, *top);
      return state ? top->Results(state) : node;
    }
    const std::optional<incremental::SplitAggregate> split = incremental::Split(node);
    if (!split || !AreStorable(split->partials->columns) || DependsOnOuterRows(node)) return node;
    const plan::PlanPtr partials = rule(original, *split);
    return partials ? plan::WithInputs(split->results, {partials}) : node;
  };
  return plan::PlanTransform(replace).Apply(plan);
}

std::string KeyOfNode(const plan::PlanPtr& node) { return lake::HashText(plan::Fingerprint(node)); }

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

/// Advances the stored partial results of a plan's nodes, one node at a time.
class Advancer {
 public:
  Advancer(const std::vector<lake::StoredPartials>& stored, write::StagedCommit& commit,
           incremental::Derivation& derivation)
      : stored_(stored), commit_(commit), derivation_(derivation) {}

  /// `merge` takes the old rows and returns the new ones. These are the same plan if nothing changes, and null if the
  /// partial results must be given up. The result is those new rows, or null if there were no old ones.
  plan::PlanPtr Advance(const plan::PlanPtr& node, const plan::Columns& columns,
                        const std::function<incremental::MergedPartials(const plan::PlanPtr&)>& merge) {
    const auto old = std::ranges::find(stored_, KeyOfNode(node), &lake::StoredPartials::key);
    const storage::Place folder = state::FolderOf(commit_.folder(), state::kPartialAggregates);
    if (old == stored_.end() || !state::AreIntact(folder, old->files)) return nullptr;
    const plan::TablePtr table = StoreOfPartials(commit_, columns).Read(old->files);
    const plan::PlanPtr before = plan::MakePlan(plan::Scan{table}, columns);
    const auto [after, added, removed] = merge(before);
    if (after == before) partials_.push_back(*old);
    if (after == before || !after) return after;
    const auto table_of = [](const plan::PlanPtr& scan) { return std::get<plan::Scan>(scan->node).table; };
    derivation_.AddTable(table_of(after), {.before = table, .added = table_of(added), .removed = table_of(removed)});
    if (table_of(after)->EstimateRows() <= 2 * commit_.engine().thresholds().state_groups)
      partials_.push_back(WritePartials(commit_, old->key, after));
    return after;
  }

  std::vector<lake::StoredPartials> TakePartials() { return std::move(partials_); }

 private:
  const std::vector<lake::StoredPartials>& stored_;
  write::StagedCommit& commit_;
  incremental::Derivation& derivation_;
  std::vector<lake::StoredPartials> partials_;
};

}  // namespace

PlanWithPartials BuildPartials(const engine::Query& query, write::StagedCommit& commit, bool of_any_size) {
  PlanWithPartials result;
  const Thresholds& thresholds = commit.engine().thresholds();
  EngineWorkspace workspace(commit.engine(), query.clock_micros);
  const auto of_aggregate = [&](const plan::PlanPtr& node, const incremental::SplitAggregate& split) -> plan::PlanPtr {
    const int64_t input_rows = EstimateInputRows(split.partials);
    if (!of_any_size && input_rows < thresholds.state_input_rows) return nullptr;
    const incremental::HeldRows held = workspace.Hold(split.partials);
    if (held.count <= thresholds.state_groups &&
        (of_any_size || held.count <= input_rows / thresholds.state_rows_per_group)) {
      result.partials.push_back(WritePartials(commit, KeyOfNode(node), held.plan));
    }
    return held.plan;
  };
  const auto of_limit = [&](const plan::PlanPtr& node, const incremental::TopRows& top) -> plan::PlanPtr {
    if (EstimateInputRows(top.input()) < thresholds.state_input_rows) return nullptr;
    plan::PlanPtr state = top.Build();
    if (state) result.partials.push_back(WritePartials(commit, KeyOfNode(node), state));
    return state;
  };
  result.plan = WithPartials(query.plan, workspace, of_aggregate, of_limit);
  return result;
}

PlanWithPartials AdvancePartials(const plan::PlanPtr& plan, const std::vector<lake::StoredPartials>& stored,
                                 write::StagedCommit& commit, incremental::Derivation& derivation) {
  if (stored.empty()) return {.plan = plan};
  incremental::Workspace& workspace = derivation.workspace();
  Advancer advancer(stored, commit, derivation);
  const auto of_aggregate = [&](const plan::PlanPtr& node, const incremental::SplitAggregate& split) {
    return advancer.Advance(node, split.partials->columns, [&](const plan::PlanPtr& before) {
      const incremental::Change change = derivation.SettledChangeOf(split.partials->inputs[0]);
      return change.empty() ? incremental::MergedPartials{before} : MergeChange(split, before, change, workspace);
    });
  };
  const auto of_limit = [&](const plan::PlanPtr& node, const incremental::TopRows& top) {
    return advancer.Advance(node, top.columns(), [&](const plan::PlanPtr& before) {
      const plan::PlanPtr after = top.Advance(before, derivation.SettledChangeOf(top.input()));
      return incremental::MergedPartials{.all = after, .added = after, .removed = before};
    });
  };
  plan::PlanPtr advanced = WithPartials(plan, workspace, of_aggregate, of_limit);
  return {.plan = std::move(advanced), .partials = advancer.TakePartials()};
}

}  // namespace mlv::refresh
