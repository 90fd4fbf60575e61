#include "incremental/lookup.h"

#include <algorithm>
#include <set>
#include <span>

#include "incremental/inner_joins.h"
#include "incremental/subquery_lookup.h"
#include "plan/join_graph.h"
#include "plan/transform.h"

namespace mlv::incremental {
namespace {

/// Each join that passes keys to its other side computes that side anew, and so does each branch of a union. In common
/// tables that each read the one before twice, the copies would double at every level.
constexpr int kMostHops = 2;

/// A key that can raise an error must not be computed for rows that a filter or join would have removed first.
plan::ExpressionPtr UnlessItCanRaise(const plan::ExpressionPtr& target) {
  return RaisesInAnsiMode(target) ? nullptr : target;
}

/// Grouping turns -0.0 into 0.0, so an expression over such a column may differ between a group and its rows.
plan::ExpressionPtr UnlessGroupingAltersIt(const plan::ExpressionPtr& target) {
  const bool reads_floats = plan::AnyOf(target, [](const plan::Expression& part) {
    return part.type.Contains(TypeId::kDouble) || part.type.Contains(TypeId::kFloat);
  });
  return reads_floats && target->As<plan::ColumnReference>() == nullptr ? nullptr : target;
}

/// Rewrites the keys that are over `columns` as keys over `values`, the expressions that compute those columns.
Keys Through(const Keys& keys, const plan::Columns& columns, const plan::Expressions& values) {
  return keys.Over(columns).Translated(
      [&](const plan::ExpressionPtr& target) { return plan::KeyBelow(target, columns, values); });
}

/// Whether two of the plans have a join or a union in common.
bool ShareBranchingPlan(const std::vector<plan::PlanPtr>& plans) {
  std::set<const plan::Plan*> seen;
  bool is_shared = false;
  for (const plan::PlanPtr& root : plans) {
    plan::VisitPlans(root, [&](const plan::PlanPtr& node) {
      if (node->inputs.size() > 1) is_shared |= !seen.insert(node.get()).second;
    });
  }
  return is_shared;
}

/// Estimates the number of probes from the rows that they start from: a change, or the keys of a lookup.
int64_t EstimateProbeRows(const plan::PlanPtr& probes, Workspace& workspace) {
  if (probes->inputs.empty() || probes->As<plan::SetOperation>() != nullptr) return workspace.CountInputRows(probes);
  const auto* join = probes->As<plan::Join>();
  const int64_t count = EstimateProbeRows(probes->inputs[0], workspace);
  return join != nullptr && join->kind == plan::JoinKind::kSemi
             ? std::min(count, workspace.CountInputRows(probes->inputs[1]))
             : count;
}

/// Whether it pays to compute only the part of `other` that the probes need.
bool IsWorthNarrowing(const plan::PlanPtr& other, const plan::PlanPtr& probes, Workspace& workspace, int hops) {
  if (!plan::IsPlainRead(other)) return hops < kMostHops;
  const Thresholds& thresholds = workspace.thresholds();
  return workspace.CountInputRows(other) >=
         std::max(thresholds.skippable_rows, EstimateProbeRows(probes, workspace) * thresholds.skippable_rows_per_key);
}

/// Sets `keys` to the keys of the probes, and returns the probes again, now reading the rows that were held for that. A
/// left join keeps all its left rows, so their keys are found below it. A chain of left joins then runs as one query.
plan::PlanPtr HoldForKeys(const plan::PlanPtr& probes, std::vector<KeyPart> parts, Workspace& workspace, Keys& keys) {
  const auto* join = probes->As<plan::Join>();
  const auto is_of_left = [&](const KeyPart& part) { return plan::IsOver(part.source, probes->inputs[0]->columns); };
  if (join != nullptr && join->kind == plan::JoinKind::kLeft && std::ranges::all_of(parts, is_of_left)) {
    return plan::WithInputs(probes,
                            {HoldForKeys(probes->inputs[0], std::move(parts), workspace, keys), probes->inputs[1]});
  }
  keys = FindKeys(probes, std::move(parts), workspace);
  return keys.rows;
}

/// Returns the positions of the keys that every grouping set has.
std::vector<size_t> CommonGroupKeys(const plan::Aggregate& aggregate) {
  std::vector<size_t> common;
  for (size_t key = 0; key < aggregate.keys.size(); ++key) {
    const auto has_key = [&](const std::vector<size_t>& set) { return std::ranges::count(set, key) > 0; };
    if (std::ranges::all_of(aggregate.grouping_sets, has_key)) common.push_back(key);
  }
  return common;
}

/// Pushes keys through a node, with one rule for each kind. A node that no key can pass stays whole.
class Narrowing {
 public:
  Narrowing(const plan::PlanPtr& node, const Keys& keys, Workspace& workspace)
      : node_(node), keys_(keys), workspace_(workspace) {}

  plan::PlanPtr operator()(const plan::Scan&) const { return ScanForKeys(node_, keys_, workspace_); }
  plan::PlanPtr operator()(const plan::Values&) const { return node_; }
  plan::PlanPtr operator()(const plan::Range&) const { return node_; }
  plan::PlanPtr operator()(const plan::Limit&) const { return node_; }
  plan::PlanPtr operator()(const plan::Recursion&) const { return node_; }
  plan::PlanPtr operator()(const plan::RecursionStep&) const { return node_; }
  plan::PlanPtr operator()(const plan::Sort&) const { return Narrow(input(), keys_, workspace_); }
  plan::PlanPtr operator()(const plan::Generate&) const { return OverRestricted(SafeKeysOver(input())); }
  plan::PlanPtr operator()(const plan::Distinct&) const {
    return OverRestricted(keys_.Translated(UnlessGroupingAltersIt));
  }

  plan::PlanPtr operator()(const plan::Filter&) const { return OverInput(SafeKeysOver(input())); }

  plan::PlanPtr operator()(const plan::Project& project) const {
    return OverInput(Through(keys_, node_->columns, project.expressions));
  }

  plan::PlanPtr operator()(const plan::Aggregate& aggregate) const {
    plan::Columns columns;
    plan::Expressions values;
    for (const size_t key : CommonGroupKeys(aggregate)) {
      columns.push_back(node_->columns[key]);
      values.push_back(aggregate.keys[key]);
    }
    return OverRestricted(Through(keys_.Translated(UnlessGroupingAltersIt), columns, values));
  }

  plan::PlanPtr operator()(const plan::Window& window) const {
    const plan::Expressions partition = CommonPartitionKeys(window);
    plan::Columns columns = input()->columns;
    const auto partitions_by = [&](const plan::ExpressionPtr& value) {
      return std::ranges::any_of(partition, [&](const auto& key) { return plan::AreEquivalent(key, value); });
    };
    std::erase_if(columns, [&](const plan::Column& column) { return !partitions_by(plan::MakeReference(column)); });
    return OverRestricted(keys_.Translated([&](const plan::ExpressionPtr& target) -> plan::ExpressionPtr {
      if (partitions_by(target)) return target;
      return plan::IsOver(target, columns) ? UnlessGroupingAltersIt(target) : nullptr;
    }));
  }

  plan::PlanPtr operator()(const plan::SetOperation& operation) const {
    const bool compares_rows = operation.kind != plan::SetOperator::kUnion || !operation.all;
    Keys keys = compares_rows ? keys_.Translated(UnlessGroupingAltersIt) : keys_;
    if (ShareBranchingPlan(node_->inputs) && keys.hops++ >= kMostHops) return node_;
    std::vector<plan::PlanPtr> inputs;
    for (const plan::PlanPtr& branch : node_->inputs) {
      const Keys own = Through(keys, node_->columns, plan::MakeReferences(branch->columns));
      inputs.push_back(compares_rows ? Restrict(branch, own, workspace_) : Narrow(branch, own, workspace_));
    }
    return plan::WithInputs(node_, std::move(inputs));
  }

  plan::PlanPtr operator()(const plan::Join& join) const {
    if (join.lateral) return OverInput(SafeKeysOver(input()));
    if (join.kind == plan::JoinKind::kFull) return node_;
    const bool is_right = join.kind == plan::JoinKind::kRight;
    const plan::PlanPtr& kept = node_->inputs[is_right ? 1 : 0];
    const plan::PlanPtr& other = node_->inputs[is_right ? 0 : 1];
    const plan::JoinKind kind = is_right ? plan::JoinKind::kLeft : join.kind;
    if (const Keys keys = SafeKeysOver(kept); !keys.parts.empty()) {
      return InOwnOrder(
          LookupJoin(kind, Restrict(kept, keys, workspace_), other, join.condition, workspace_, keys_.hops));
    }
    // A padded row has none of these keys, so the rows that have one are those of an inner join.
    Keys keys = keys_.Over(other->columns);
    std::erase_if(keys.parts, [](const KeyPart& part) {
      return part.target->As<plan::ColumnReference>() == nullptr || (part.matches_null && part.summary.has_null);
    });
    if (keys.parts.empty()) return node_;
    return InOwnOrder(LookupJoin(plan::JoinKind::kInner, Restrict(other, keys, workspace_), kept, join.condition,
                                 workspace_, keys_.hops));
  }

  plan::PlanPtr operator()(InnerJoins joins) const {
    const auto count_keys = [&](const plan::PlanPtr& input) {
      return std::pair(SafeKeysOver(input).parts.size(), workspace_.CountInputRows(input));
    };
    const auto first = std::ranges::max_element(joins.inputs, {}, count_keys);
    if (count_keys(*first).first == 0) return node_;
    *first = Restrict(*first, SafeKeysOver(*first), workspace_);
    const auto index = static_cast<size_t>(first - joins.inputs.begin());
    return InOwnOrder(JoinOutward(std::move(joins), index, workspace_, keys_.hops));
  }

 private:
  const plan::PlanPtr& input() const { return node_->inputs[0]; }
  Keys SafeKeysOver(const plan::PlanPtr& input) const {
    return keys_.Over(input->columns).Translated(UnlessItCanRaise);
  }
  plan::PlanPtr InOwnOrder(const plan::PlanPtr& rows) const { return plan::MakeSelection(rows, node_->columns); }

  plan::PlanPtr OverRestricted(const Keys& keys) const {
    return plan::WithInputs(node_, {Restrict(input(), keys, workspace_)});
  }

  /// Narrows a node that treats each row separately. If it evaluates a subquery, it gets no row that is not needed.
  plan::PlanPtr OverInput(const Keys& keys) const {
    if (keys.parts.empty()) return node_;
    if (!EvaluatesSubquery(*node_)) return plan::WithInputs(node_, {Narrow(input(), keys, workspace_)});
    return EvaluateOnProbes(node_, Restrict(input(), keys, workspace_), workspace_, keys_.hops);
  }

  const plan::PlanPtr& node_;
  const Keys& keys_;
  Workspace& workspace_;
};

}  // namespace

plan::PlanPtr Narrow(const plan::PlanPtr& plan, const Keys& keys, Workspace& workspace) {
  if (keys.parts.empty()) return plan;
  if (const plan::PlanPtr separated = SeparateSubqueryTerms(plan)) return Narrow(separated, keys, workspace);
  const Narrowing narrowing(plan, keys, workspace);
  if (std::optional<InnerJoins> joins = AsInnerJoins(plan)) return narrowing(std::move(*joins));
  return std::visit(narrowing, plan->node);
}

plan::PlanPtr Restrict(const plan::PlanPtr& plan, const Keys& keys, Workspace& workspace) {
  return WithKeys(Narrow(plan, keys, workspace), keys);
}

plan::PlanPtr LookupJoin(plan::JoinKind kind, const plan::PlanPtr& probes, const plan::PlanPtr& other,
                         const plan::ExpressionPtr& condition, Workspace& workspace, int hops) {
  std::vector<KeyPart> parts = JoinKeyParts(condition, other->columns, probes->columns);
  if (parts.empty() || !IsWorthNarrowing(other, probes, workspace, hops)) {
    return plan::MakeJoin(kind, probes, other, condition);
  }
  Keys keys;
  const plan::PlanPtr held = HoldForKeys(probes, std::move(parts), workspace, keys);
  keys.hops = hops + 1;
  const plan::PlanPtr narrowed = Narrow(other, keys, workspace);
  // An engine tends to build the hash table of a left join on its right side, however large.
  const bool is_left = kind == plan::JoinKind::kLeft;
  return plan::MakeJoin(kind, held, is_left ? WithKeys(narrowed, keys.Translated(UnlessItCanRaise)) : narrowed,
                        condition);
}

plan::PlanPtr EvaluateOnProbes(const plan::PlanPtr& node, const plan::PlanPtr& probes, Workspace& workspace, int hops) {
  std::vector<plan::PlanPtr> inputs = node->inputs;
  inputs[0] = probes;
  const std::vector<plan::PlanPtr> used = plan::PlansUsedBy(*node);
  const auto is_larger = [&](const plan::PlanPtr& subquery) {
    return workspace.CountInputRows(subquery) > EstimateProbeRows(probes, workspace);
  };
  if (hops >= kMostHops || std::ranges::none_of(std::span(used).subspan(1), is_larger))
    return plan::WithInputs(node, std::move(inputs));
  const HeldRows held = workspace.Hold(probes);
  inputs[0] = held.plan;
  const auto narrow = [&](const plan::PlanPtr& rows, Keys keys) {
    keys.hops = hops + 1;
    return Narrow(rows, keys, workspace);
  };
  return NarrowSubqueries(plan::WithInputs(node, std::move(inputs)), held, workspace, narrow);
}

bool IsColumnOfTable(const plan::PlanPtr& plan, const plan::ExpressionPtr& key) {
  if (!key || key->As<plan::ColumnReference>() == nullptr || plan->As<plan::Limit>() != nullptr) return false;
  if (plan->inputs.empty()) return true;
  const auto is_column_below = [&](const plan::Expressions& values) {
    const plan::Columns columns(plan->columns.begin(), plan->columns.begin() + std::ssize(values));
    return plan::IsOver(key, columns) && IsColumnOfTable(plan->inputs[0], plan::KeyBelow(key, columns, values));
  };
  if (const auto* project = plan->As<plan::Project>()) return is_column_below(project->expressions);
  if (const auto* aggregate = plan->As<plan::Aggregate>()) return is_column_below(aggregate->keys);
  if (plan->As<plan::SetOperation>() != nullptr) return is_column_below(plan::MakeReferences(plan->inputs[0]->columns));
  return std::ranges::any_of(plan->inputs, [&](const plan::PlanPtr& input) {
    return plan::IsOver(key, input->columns) && IsColumnOfTable(input, key);
  });
}

bool RaisesInAnsiMode(const plan::ExpressionPtr& expression) {
  return plan::AnyOf(expression, [](const plan::Expression& part) {
    if (const auto* cast = part.As<plan::Cast>()) {
      const DataType& from = part.children[0]->type;
      const bool widens = from.IsIntegral() && part.type.IsIntegral() && from.id() <= part.type.id();
      return cast->mode == CastMode::kAnsi && !widens;
    }
    const auto* call = part.As<plan::Call>();
    return call != nullptr && call->settings.ansi && !part.type.Is(TypeId::kBoolean);
  });
}

plan::Expressions CommonPartitionKeys(const plan::Window& window) {
  const auto keys_of = [](const plan::ExpressionPtr& call) {
    return std::span(call->children).subspan(1, call->As<plan::WindowCall>()->partition_count);
  };
  plan::Expressions common(keys_of(window.calls[0]).begin(), keys_of(window.calls[0]).end());
  for (const plan::ExpressionPtr& call : window.calls) {
    std::erase_if(common, [&](const plan::ExpressionPtr& key) {
      return std::ranges::none_of(keys_of(call), [&](const auto& other) { return plan::AreEquivalent(key, other); });
    });
  }
  return common;
}

plan::Expressions KeysOfGroups(const plan::Plan& node) {
  const auto* aggregate = node.As<plan::Aggregate>();
  if (aggregate == nullptr) return plan::MakeReferences(node.columns);
  plan::Expressions keys;
  for (const size_t key : CommonGroupKeys(*aggregate)) keys.push_back(aggregate->keys[key]);
  return keys;
}

}  // namespace mlv::incremental
