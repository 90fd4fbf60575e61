#include "engine/shared_plans.h"

#include <map>
#include <set>

#include "base/error_code.h"
#include "base/text.h"
#include "plan/transform.h"
#include "plan/volatility.h"

namespace mlv::engine {
namespace {

/// Tracks how deeply subqueries nest. DuckDB's planning time doubles with each level, and materializing a part resets
/// that.
class SubqueryDepths {
 public:
  /// Call it for each node after those that it uses.
  bool ShouldComputeFirst(const plan::PlanPtr& node) {
    constexpr int kComfortableDepth = 4;
    constexpr int kGreatestDepth = 12;
    const std::vector<plan::PlanPtr> used = plan::PlansUsedBy(*node);
    int& depth = depths_[node.get()];
    for (size_t index = 0; index < used.size(); ++index) {
      depth = std::max(depth, depths_[used[index].get()] + (index < node->inputs.size() ? 0 : 1));
    }
    if (depth > kGreatestDepth) {
      throw Error(ErrorCode::kLimitExceeded,
                  "correlated subqueries nest more than " + Counted(kGreatestDepth, "level") + " deep");
    }
    if (depth < kComfortableDepth || used.size() == node->inputs.size() || !StandsAlone(node)) return false;
    depth = 0;
    return true;
  }

 private:
  std::map<const plan::Plan*, int> depths_;
};

/// Tracks how many aggregates and windows are stacked. DuckDB pushes filters down twice below each, so its planning
/// time doubles with each level. Materializing a part resets that.
class GroupingDepths {
 public:
  /// Call it for each node after those that it uses, with whether the node is computed first in any case.
  bool ShouldComputeFirst(const plan::PlanPtr& node, bool is_computed_first) {
    constexpr int kComfortableDepth = 8;
    int depth = 0;
    for (const plan::PlanPtr& used : plan::PlansUsedBy(*node)) depth = std::max(depth, depths_[used.get()]);
    if (node->As<plan::Aggregate>() != nullptr || node->As<plan::Window>() != nullptr) ++depth;
    if (is_computed_first || (depth >= kComfortableDepth && StandsAlone(node))) return true;
    depths_[node.get()] = depth;
    return false;
  }

 private:
  std::map<const plan::Plan*, int> depths_;
};

/// Finds the full, semi and anti joins within the node's subqueries that can be materialized. In a correlated subquery,
/// DuckDB refuses such a join if it reads a shared plan.
void AddJoinsToMaterialize(const plan::Plan& node, std::set<const plan::Plan*>& found) {
  const auto* join = node.As<plan::Join>();
  const std::vector<plan::PlanPtr> used = plan::PlansUsedBy(node);
  for (size_t index = join != nullptr && join->lateral ? 1 : node.inputs.size(); index < used.size(); ++index) {
    plan::VisitPlans(used[index], [&](const plan::PlanPtr& part) {
      const auto* inner = part->As<plan::Join>();
      const bool is_refused =
          inner != nullptr && (inner->kind == plan::JoinKind::kFull || inner->kind == plan::JoinKind::kSemi ||
                               inner->kind == plan::JoinKind::kAnti);
      if (is_refused && StandsAlone(part)) found.insert(part.get());
    });
  }
}

}  // namespace

bool StandsAlone(const plan::PlanPtr& node) {
  std::set<uint64_t> open_recursions;
  plan::VisitPlans(node, [&](const plan::PlanPtr& part) {
    if (const auto* step = part->As<plan::RecursionStep>()) open_recursions.insert(step->id);
    if (const auto* recursion = part->As<plan::Recursion>()) open_recursions.erase(recursion->id);
  });
  return open_recursions.empty() && plan::OuterColumns(node).empty();
}

std::vector<plan::PlanPtr> FindSharedPlans(const plan::PlanPtr& root) {
  std::vector<plan::PlanPtr> nodes;
  std::map<const plan::Plan*, int> uses;
  std::set<const plan::Plan*> materialized_joins;
  plan::VisitPlans(root, [&](const plan::PlanPtr& node) {
    nodes.push_back(node);
    AddJoinsToMaterialize(*node, materialized_joins);
    for (const plan::PlanPtr& used : plan::PlansUsedBy(*node)) ++uses[used.get()];
  });
  std::vector<plan::PlanPtr> shared;
  SubqueryDepths subqueries;
  GroupingDepths groupings;
  for (const plan::PlanPtr& node : nodes) {
    const bool is_worth_sharing = uses[node.get()] > 1 && StandsAlone(node) &&
                                  (!plan::IsPlainRead(node) || plan::VolatilityOf(node) == plan::Volatility::kRandom);
    const bool is_first =
        subqueries.ShouldComputeFirst(node) || is_worth_sharing || materialized_joins.contains(node.get());
    if (groupings.ShouldComputeFirst(node, is_first)) shared.push_back(node);
  }
  return shared;
}

}  // namespace mlv::engine
