#include "trace/forward.h"

#include <fmt/format.h>

#include <algorithm>

#include "incremental/lookup.h"
#include "plan/functions/resolve.h"
#include "plan/transform.h"
#include "trace/wording.h"

namespace mlv::trace {
namespace {

/// Follows the given rows up through a plan. Each Step returns the node's rows that derive from them, or null.
class ForwardTracer {
 public:
  ForwardTracer(const plan::PlanPtr& query, const std::map<plan::TablePtr, plan::PlanPtr>& given, Finder& finder)
      : wording_(query), given_(given), finder_(finder) {}

  plan::PlanPtr Reach(const plan::PlanPtr& node) {
    if (const auto known = reached_.find(node); known != reached_.end()) return known->second;
    plan::PlanPtr rows;
    if (ReadsGiven(node)) {
      rows = finder_.Hold(std::visit([&](const auto& kind) { return Step(kind, node); }, node->node));
      const std::vector<plan::PlanPtr> used = plan::PlansUsedBy(*node);
      if (std::ranges::any_of(std::span(used).subspan(node->inputs.size()), [&](auto& it) { return ReadsGiven(it); }))
        rows = finder_.Hold(UnionAll(rows, Without(Dependent(node), rows)));
    }
    return reached_[node] = rows;
  }

  std::vector<Stop>& stops() { return stops_; }

 private:
  bool ReadsGiven(const plan::PlanPtr& node) const {
    return std::ranges::any_of(plan::TablesRead(node), [&](const auto& table) { return given_.contains(table); });
  }

  /// Returns the node's rows that would not exist without the given rows. This is used where rows cannot be followed
  /// one by one, such as into a subquery.
  plan::PlanPtr Dependent(const plan::PlanPtr& node) const {
    std::map<plan::TablePtr, plan::PlanPtr> others;
    for (const auto& [table, rows] : given_) others[table] = Without(plan::MakeScan(table), rows);
    return Without(node, plan::ReplaceTables(node, others));
  }

  void NoteStop(std::string cause, const plan::PlanPtr& rows) {
    if (plan::PlanPtr held = finder_.Hold(rows)) stops_.push_back({std::move(cause), std::move(held)});
  }

  /// Returns the node's rows whose first columns equal one of `rows`.
  plan::PlanPtr RowsLike(const plan::PlanPtr& node, const plan::PlanPtr& rows) {
    plan::Expressions targets = plan::MakeReferences(node->columns);
    targets.resize(rows->columns.size());
    return finder_.Hold(finder_.Matching(node, targets, rows, plan::MakeReferences(rows->columns)));
  }

  /// The rule for nodes that treat each row alone and lose none, and for nodes without an input.
  template <typename Kind>
  plan::PlanPtr Step(const Kind&, const plan::PlanPtr& node) {
    const plan::PlanPtr rows = node->inputs.empty() ? nullptr : Reach(node->inputs[0]);
    return rows ? incremental::EvaluateOnProbes(node, rows, finder_.workspace()) : nullptr;
  }

  plan::PlanPtr Step(const plan::Scan& scan, const plan::PlanPtr& node) {
    return Renamed(given_.at(scan.table), node->columns);
  }

  plan::PlanPtr Step(const plan::Recursion&, const plan::PlanPtr& node) { return Dependent(node); }

  plan::PlanPtr Step(const plan::Filter& filter, const plan::PlanPtr& node) {
    plan::PlanPtr rows = Reach(node->inputs[0]);
    for (const plan::ExpressionPtr& term : plan::SplitConjunction(filter.predicate)) {
      if (!rows) break;
      NoteStop(wording_.OfFilter(term), plan::MakeFilter(rows, plan::MakeIsNotTrue(term)));
      rows = finder_.Hold(plan::MakeFilter(rows, term));
    }
    return rows;
  }

  plan::PlanPtr Step(const plan::Generate& generate, const plan::PlanPtr& node) {
    const plan::PlanPtr rows = Reach(node->inputs[0]);
    if (!rows) return nullptr;
    const plan::ExpressionPtr has_elements =
        plan::MakeCall(">", {plan::MakeCall("size", {generate.array}), plan::MakeInt(0)});
    if (!generate.outer)
      NoteStop("exploding the empty " + wording_.Of(generate.array),
               plan::MakeFilter(rows, plan::MakeIsNotTrue(has_elements)));
    return plan::WithInputs(node, {rows});
  }

  plan::PlanPtr Step(const plan::Window&, const plan::PlanPtr& node) {
    const plan::PlanPtr rows = Reach(node->inputs[0]);
    return rows ? RowsLike(node, rows) : nullptr;
  }

  plan::PlanPtr Step(const plan::Limit&, const plan::PlanPtr& node) {
    return Survivors(node, Reach(node->inputs[0]), "its LIMIT");
  }

  plan::PlanPtr Survivors(const plan::PlanPtr& node, const plan::PlanPtr& rows, std::string cause) {
    if (!rows) return nullptr;
    plan::PlanPtr kept = RowsLike(node, rows);
    NoteStop(std::move(cause), Without(rows, kept));
    return kept;
  }

  plan::PlanPtr Step(const plan::Aggregate& aggregate, const plan::PlanPtr& node) {
    const plan::PlanPtr rows = Reach(node->inputs[0]);
    if (!rows) return nullptr;
    // The same aggregate over these rows alone has the keys of their groups, in every grouping set.
    plan::Columns keys = node->columns;
    const auto results = keys.begin() + std::ssize(aggregate.keys);
    keys.erase(results, results + std::ssize(aggregate.aggregates));
    return finder_.Matching(node, plan::MakeReferences(keys), plan::WithInputs(node, {rows}),
                            plan::MakeReferences(keys));
  }

  plan::PlanPtr Step(const plan::SetOperation& operation, const plan::PlanPtr& node) {
    const bool is_except = operation.kind == plan::SetOperator::kExcept;
    plan::PlanPtr rows;
    for (const plan::PlanPtr& branch : node->inputs) {
      const plan::PlanPtr own = Reach(branch);
      if (is_except && branch != node->inputs[0]) {
        NoteStop("the right side of an EXCEPT, which only takes rows away", own);
      } else if (own) {
        rows = UnionAll(rows, Renamed(own, node->columns));
      }
    }
    if (operation.kind == plan::SetOperator::kUnion) return rows;
    return Survivors(node, finder_.Hold(rows), is_except ? "its EXCEPT" : "its INTERSECT");
  }

  plan::PlanPtr Step(const plan::Join& join, const plan::PlanPtr& node) {
    const plan::PlanPtr left = Reach(node->inputs[0]);
    if (!join.lateral) return UnionAll(left ? Joined(join, node, left, true) : nullptr, FromRight(join, node));
    return UnionAll(left ? plan::WithInputs(node, {left, node->inputs[1]}) : nullptr,
                    ReadsGiven(node->inputs[1]) ? Dependent(node) : nullptr);
  }

  plan::PlanPtr FromRight(const plan::Join& join, const plan::PlanPtr& node) {
    const plan::PlanPtr right = Reach(node->inputs[1]);
    if (!right || join.kind != plan::JoinKind::kAnti) return right ? Joined(join, node, right, false) : nullptr;
    NoteStop("the right side of an anti join, which only takes rows away", right);
    return nullptr;
  }

  plan::PlanPtr Joined(const plan::Join& join, const plan::PlanPtr& node, const plan::PlanPtr& rows, bool are_left) {
    using enum plan::JoinKind;
    const plan::PlanPtr& other = node->inputs[are_left ? 1 : 0];
    const plan::ExpressionPtr condition = join.condition ? join.condition : plan::MakeBoolean(true);
    const auto look_up = [&](plan::JoinKind kind) {
      return incremental::LookupJoin(kind, rows, other, condition, finder_.workspace());
    };
    if (join.kind == kFull || join.kind == (are_left ? kLeft : kRight))
      return plan::MakeSelection(look_up(kLeft), node->columns);
    const bool is_anti = join.kind == kAnti;
    NoteStop(fmt::format("the join with {} on {}, which found {} match", NamesOfTables(plan::TablesRead(other)),
                         wording_.Of(condition), is_anti ? "a" : "no"),
             look_up(is_anti ? kSemi : kAnti));
    return plan::MakeSelection(look_up(is_anti ? kAnti : kInner), node->columns);
  }

  Wording wording_;
  const std::map<plan::TablePtr, plan::PlanPtr>& given_;
  Finder& finder_;
  std::map<plan::PlanPtr, plan::PlanPtr> reached_;
  std::vector<Stop> stops_;
};

}  // namespace

Outcome FindOutcome(const plan::PlanPtr& query, const std::map<plan::TablePtr, plan::PlanPtr>& given, Finder& finder) {
  ForwardTracer follower(query, given, finder);
  plan::PlanPtr rows = follower.Reach(query);
  return {.rows = std::move(rows), .stops = std::move(follower.stops())};
}

}  // namespace mlv::trace
