#include "refresh/partial_aggregates.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "incremental/lookup.h"
#include "incremental/partial_aggregates.h"
#include "incremental/running_totals.h"
#include "incremental/subquery_lookup.h"
#include "incremental/top_rows.h"
#include "lake/hashes.h"
#include "plan/fingerprint.h"
#include "plan/transform.h"
#include "refresh/cost.h"
#include "refresh/partials_files.h"

namespace mlv::refresh {
namespace {

/// Whether partial results with these columns can be stored for the node.
bool CanStorePartials(const plan::PlanPtr& node, const plan::Columns& columns) {
  return AreStorable(columns) && incremental::CanBeComputedAlone(node);
}

std::optional<incremental::SplitAggregate> SplitIfStorable(const plan::PlanPtr& node) {
  std::optional<incremental::SplitAggregate> split = incremental::Split(node);
  return split && CanStorePartials(node, split->partials->columns) ? split : std::nullopt;
}

std::optional<incremental::TopRows> TopRowsIfStorable(const plan::PlanPtr& node, incremental::Workspace& workspace) {
  std::optional<incremental::TopRows> top = incremental::TopRows::Of(node, workspace);
  return top && CanStorePartials(node, top->columns()) ? top : std::nullopt;
}

/// Gives each node of one plan the key under which its partial results are stored. Nodes can share a fingerprint and
/// still differ, such as sums over tables of one name in two lakes, so repeats are numbered in the plan's order.
class NodeKeys {
 public:
  explicit NodeKeys(const plan::PlanPtr& root) {
    plan::VisitPlans(root, [&](const plan::PlanPtr& node) { nodes_.push_back(node); });
  }

  std::string Of(const plan::PlanPtr& node) {
    const std::string hash = HashOf(node);
    const auto repeats = std::count_if(nodes_.begin(), std::ranges::find(nodes_, node), [&](const auto& earlier) {
      return earlier->node.index() == node->node.index() && HashOf(earlier) == hash;
    });
    return repeats == 0 ? hash : fmt::format("{}-{}", hash, repeats);
  }

 private:
  const std::string& HashOf(const plan::PlanPtr& node) {
    std::string& hash = hashes_[node.get()];
    if (hash.empty()) hash = lake::HashText(plan::Fingerprint(node));
    return hash;
  }

  std::vector<plan::PlanPtr> nodes_;
  std::map<const plan::Plan*, std::string> hashes_;
};

bool HasKey(const std::vector<lake::StoredPartials>& stored, const std::string& key) {
  return std::ranges::find(stored, key, &lake::StoredPartials::key) != stored.end();
}

plan::TablePtr TableOfScan(const plan::PlanPtr& scan) { return std::get<plan::Scan>(scan->node).table; }

/// Advances the partial results of a plan's nodes, from the leaves up.
class Advancer {
 public:
  Advancer(const plan::PlanPtr& root, const std::vector<lake::StoredPartials>& stored, write::StagedCommit& commit,
           incremental::Derivation& derivation, EngineWorkspace& workspace)
      : keys_(root), stored_(stored), commit_(commit), derivation_(derivation), workspace_(workspace) {}

  /// Returns the plan that replaces `original`. `node` is `original` over inputs that may read partial results.
  plan::PlanPtr Advance(const plan::PlanPtr& original, const plan::PlanPtr& node) {
    if (const auto top = TopRowsIfStorable(node, workspace_)) return AdvanceLimit(keys_.Of(original), node, *top);
    if (const auto split = SplitIfStorable(node)) {
      const bool has_partials = !stored_.empty() && HasKey(stored_, keys_.Of(original));
      if (!has_partials && !NeedsPartials(node, incremental::KeysOfGroups(*node))) return node;
      return AdvanceAggregate(keys_.Of(original), *split);
    }
    if (const auto running = incremental::RunningTotals::Of(node)) {
      if (CanStorePartials(node, running->totals().partials->columns))
        AdvanceRunningTotals(keys_.Of(original), node, *running);
      return node;
    }
    return HasStorableParts(node) ? AdvanceDistinctCalls(keys_.Of(original), node) : node;
  }

  std::vector<lake::StoredPartials> TakePartials() { return std::move(partials_); }

 private:
  /// Tries the general rule on a node that treats each group separately. If the changed groups are cheap to find, it
  /// sets the node's change and returns false. Otherwise partial results are worth the one pass that builds them.
  bool NeedsPartials(const plan::PlanPtr& node, const plan::Expressions& keys) {
    const Thresholds& thresholds = workspace_.thresholds();
    const plan::PlanPtr& input = node->inputs[0];
    const int64_t input_rows = EstimateInputRows(input);
    if (input_rows < thresholds.state_input_rows) return false;
    const incremental::Change change = derivation_.HeldChangeOf(input);
    if (change.empty()) return false;
    if (std::ranges::none_of(keys, [&](const auto& key) { return incremental::IsColumnOfTable(input, key); }))
      return true;

    constexpr int64_t kInputRowsPerRowLookedUp = 50;
    const int64_t most_rows = std::max({thresholds.state_rows_per_group * EstimateInputRows(change.rows),
                                        input_rows / kInputRowsPerRowLookedUp, thresholds.state_input_rows / 5});
    if (most_rows >= workspace_.budget().value_or(INT64_MAX)) return false;
    const incremental::Keys touched = FindKeys(change.rows, incremental::GroupKeyParts(keys), workspace_);
    EngineWorkspace trial = workspace_.WithBudget(most_rows);
    plan::PlanPtr before;
    try {
      before = trial.Hold(Restrict(derivation_.Old(input), touched, trial)).plan;
    } catch (const RebuildIsCheaper&) {
      return true;
    }
    workspace_.Spend(most_rows - trial.budget().value(), {ReasonCode::kOverBudget});
    const incremental::Forms groups = derivation_.WithChange(input, before);
    derivation_.SetChange(
        node, incremental::Difference(plan::WithInputs(node, {groups.after}), plan::WithInputs(node, {groups.before})));
    return false;
  }

  /// Updates the partial results, or builds them if there are none. Returns scans of their old and new rows, and tells
  /// the derivation how those differ.
  incremental::Forms AdvanceGroups(const std::string& key, const incremental::SplitAggregate& split) {
    const plan::Columns& columns = split.partials->columns;
    PartialsFiles files(commit_, key, columns, stored_);
    const incremental::Change change = derivation_.NetChangeOf(split.partials->inputs[0]);
    plan::PlanPtr before =
        files.exist() ? files.Read() : workspace_.WithBudget({}).Hold(derivation_.Old(split.partials)).plan;
    const bool are_few =
        split.key_columns().empty() || EstimateInputRows(before) <= workspace_.thresholds().small_view_rows;
    if (!files.exist() && (change.empty() || !are_few)) files.ReplaceAll(before);
    plan::PlanPtr after = before;
    if (!change.empty() && are_few) {
      after = MergeAllGroups(split, before, change, workspace_);
      files.ReplaceAll(after);
      NoteChange(before, after, {.removed = before, .added = after});
    } else if (!change.empty()) {
      incremental::TouchedGroups groups =
          MergeTouchedGroups(split, files.Read(engine::RowAddress::kInclude), change, workspace_);
      files.Replace(groups);
      after = files.Read();
      groups.removed = workspace_.WithBudget({}).Hold(plan::MakeSelection(groups.removed, columns)).plan;
      NoteChange(before, after, groups);
    }
    partials_.push_back(files.ForRecord());
    return {.before = before, .after = after};
  }

  void NoteChange(const plan::PlanPtr& before, const plan::PlanPtr& after, const incremental::TouchedGroups& rows) {
    derivation_.AddTable(
        TableOfScan(after),
        {.before = TableOfScan(before), .added = TableOfScan(rows.added), .removed = TableOfScan(rows.removed)});
  }

  plan::PlanPtr AdvanceAggregate(const std::string& key, const incremental::SplitAggregate& split) {
    return split.ResultsOver(AdvanceGroups(key, split).after);
  }

  static bool HasStorableParts(const plan::PlanPtr& node) {
    bool are_storable = true;
    const auto check = [&](const plan::PlanPtr& part) {
      are_storable = are_storable && SplitIfStorable(part);
      return part;
    };
    return incremental::WithoutDistinctCalls(node, check) && are_storable;
  }

  plan::PlanPtr AdvanceDistinctCalls(const std::string& key, const plan::PlanPtr& node) {
    if (!HasKey(stored_, key + ".0") && !NeedsPartials(node, incremental::KeysOfGroups(*node))) return node;
    derivation_.HeldChangeOf(node->inputs[0]);
    int parts = 0;
    return incremental::WithoutDistinctCalls(node, [&](const plan::PlanPtr& part) {
      return AdvanceAggregate(fmt::format("{}.{}", key, parts++), incremental::Split(part).value());
    });
  }

  void AdvanceRunningTotals(const std::string& key, const plan::PlanPtr& node,
                            const incremental::RunningTotals& running) {
    const bool has_totals = HasKey(stored_, key);
    if (!has_totals && !NeedsPartials(node, running.partition_keys())) return;
    const std::optional<incremental::RunningTotals::Tail> tail = running.FindTail(derivation_);
    if (!has_totals && !tail) return;
    const plan::PlanPtr before = AdvanceGroups(key, running.totals()).before;
    if (tail) derivation_.SetChange(node, running.ChangeOf(*tail, before, derivation_));
  }

  plan::PlanPtr AdvanceLimit(const std::string& key, const plan::PlanPtr& node, const incremental::TopRows& top) {
    if (!HasKey(stored_, key)) return node;
    PartialsFiles files(commit_, key, top.columns(), stored_);
    if (!files.exist()) return node;
    const plan::PlanPtr before = files.Read();
    const plan::PlanPtr after = top.Advance(before, derivation_.NetChangeOf(top.input()));
    if (!after) return node;
    if (after != before) {
      files.ReplaceAll(after);
      NoteChange(before, after, {.removed = before, .added = after});
    }
    partials_.push_back(files.ForRecord());
    return top.Results(after);
  }

  NodeKeys keys_;
  const std::vector<lake::StoredPartials>& stored_;
  write::StagedCommit& commit_;
  incremental::Derivation& derivation_;
  EngineWorkspace& workspace_;
  std::vector<lake::StoredPartials> partials_;
};

}  // namespace

PlanWithPartials BuildPartials(const engine::Query& query, const std::vector<lake::StoredPartials>& stored,
                               write::StagedCommit& commit, bool of_any_size) {
  PlanWithPartials result;
  const Thresholds& thresholds = commit.engine().thresholds();
  EngineWorkspace workspace(commit.engine(), query.clock_micros);
  NodeKeys keys(query.plan);
  const auto keep = [&](const plan::PlanPtr& original, const plan::PlanPtr& rows) {
    PartialsFiles files(commit, keys.Of(original), rows->columns);
    files.ReplaceAll(rows);
    result.partials.push_back(files.ForRecord());
  };
  const auto replace = [&](const plan::PlanPtr& original, const plan::PlanPtr& node) {
    if (const auto top = TopRowsIfStorable(node, workspace)) {
      const bool is_large =
          EstimateInputRows(original) >= thresholds.state_input_rows &&
          EstimateInputRows(top->input()) >= std::min(thresholds.small_view_rows, thresholds.state_input_rows);
      const plan::PlanPtr state = is_large ? top->Build() : nullptr;
      if (state) keep(original, state);
      return state ? top->Results(state) : node;
    }
    const auto split = SplitIfStorable(node);
    const int64_t input_rows = split ? EstimateInputRows(node) : 0;
    if (!split || (!of_any_size && input_rows < thresholds.state_input_rows)) return node;
    const incremental::HeldRows held = workspace.Hold(split->partials);
    const bool has_large_groups = of_any_size || held.count.value() * thresholds.state_rows_per_group <= input_rows;
    if ((has_large_groups && held.count <= thresholds.state_groups) || HasKey(stored, keys.Of(original)))
      keep(original, held.plan);
    return split->ResultsOver(held.plan);
  };
  result.plan = plan::PlanTransform(replace).Apply(query.plan);
  DropIndexesOfPartials(commit, stored, result.partials);
  return result;
}

PlanWithPartials AdvancePartials(const plan::PlanPtr& plan, const std::vector<lake::StoredPartials>& stored,
                                 write::StagedCommit& commit, incremental::Derivation& derivation,
                                 EngineWorkspace& workspace) {
  if (!commit.engine().MergesAggregates()) return {.plan = plan};
  Advancer advancer(plan, stored, commit, derivation, workspace);
  PlanWithPartials result{.plan = plan::PlanTransform(std::bind_front(&Advancer::Advance, &advancer)).Apply(plan)};
  result.partials = advancer.TakePartials();
  DropIndexesOfPartials(commit, stored, result.partials);
  return result;
}

}  // namespace mlv::refresh
