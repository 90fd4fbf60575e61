#include "engine/embedded/join_order.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/append.h"
#include "duck/database.h"
#include "engine/embedded/join_tree.h"
#include "engine/embedded/key_statistics.h"
#include "engine/embedded/sql/raising.h"
#include "plan/join_graph.h"
#include "plan/transform.h"
#include "plan/volatility.h"

namespace mlv::engine {
namespace {

bool IsInnerJoin(const plan::Plan& node) { return node.As<plan::Join>() != nullptr && plan::InnerConditionOf(node); }

/// Whether a condition on the columns of the node's first input may as well be tested on that input.
bool PassesConditionsDown(const plan::Plan& node) {
  if (node.As<plan::Filter>() != nullptr || node.As<plan::Project>() != nullptr) return true;
  const auto* join = node.As<plan::Join>();
  return join != nullptr && (join->kind == plan::JoinKind::kLeft || join->kind == plan::JoinKind::kSemi ||
                             join->kind == plan::JoinKind::kAnti);
}

/// Rewrites a term over the node's output as one over its first input. Returns null if it reads a computed column.
plan::ExpressionPtr TermBelow(const plan::ExpressionPtr& term, const plan::Plan& node) {
  const auto* project = node.As<plan::Project>();
  if (project == nullptr) return plan::IsOver(term, node.inputs[0]->columns) ? term : nullptr;
  plan::Columns copies;
  for (size_t index = 0; index < node.columns.size(); ++index) {
    if (project->expressions[index]->As<plan::ColumnReference>() != nullptr) copies.push_back(node.columns[index]);
  }
  return plan::IsOver(term, copies) ? plan::Substitute(term, node.columns, project->expressions) : nullptr;
}

/// One bottom-up rewrite of a plan. It pushes nothing into a shared node, since a condition that one consumer of the
/// node applies need not hold for the others.
class JoinPass {
 public:
  JoinPass(const plan::PlanPtr& root, duck::Database& database, int64_t clock_micros)
      : root_(root), thresholds_(database.options().thresholds), statistics_(database, clock_micros) {
    plan::VisitPlans(root, [&](const plan::PlanPtr& node) {
      for (const plan::PlanPtr& used : plan::PlansUsedBy(*node)) ++uses_[used.get()];
      if (!plan::InnerConditionOf(*node)) return;
      for (const plan::PlanPtr& input : node->inputs) joined_further_.insert(input.get());
    });
  }

  /// Copies the conditions of filters down to the inner joins whose inputs they relate. An outer join, as in `FROM a,
  /// b, c LEFT JOIN d`, or a subquery may stand between the filter and those joins.
  plan::PlanPtr CopyConditionsDown() {
    return Apply([&](const plan::Plan&, const plan::PlanPtr& node) {
      const auto* filter = node->As<plan::Filter>();
      if (filter == nullptr || plan::InnerConditionOf(*node->inputs[0])) return node;
      plan::Expressions terms = plan::SplitConjunction(filter->predicate);
      std::erase_if(terms, [](const plan::ExpressionPtr& term) {
        return plan::HasSubquery(term) || CanRaise(term) || plan::VolatilityOf(term) == plan::Volatility::kRandom;
      });
      return plan::WithInputs(node, {WithTermsAtJoins(node->inputs[0], terms)});
    });
  }

  plan::PlanPtr Reorder() {
    return Apply([&](const plan::Plan& original, const plan::PlanPtr& node) {
      const bool is_top = !joined_further_.contains(&original) || uses_[&original] > 1;
      if (!is_top || !plan::InnerConditionOf(*node)) return node;
      std::vector<plan::PlanPtr> inputs;
      plan::Expressions conditions;
      Collect(node, inputs, conditions);
      if (!CanOrderMatter(inputs)) return node;
      return plan::MakeSelection(JoinSmallestFirst(std::move(inputs), conditions, statistics_), node->columns);
    });
  }

 private:
  template <typename Rule>
  plan::PlanPtr Apply(const Rule& rule) {
    const auto apply = [&](const plan::PlanPtr& original, const plan::PlanPtr& rebuilt) {
      plan::PlanPtr result = rule(*original, rebuilt);
      if (uses_[original.get()] > 1) shared_.insert(result.get());
      return result;
    };
    return plan::PlanTransform(apply).Apply(root_);
  }

  plan::PlanPtr WithTermsAtJoins(const plan::PlanPtr& node, const plan::Expressions& terms) const {
    if (terms.empty() || shared_.contains(node.get())) return node;
    if (IsInnerJoin(*node)) return plan::MakeFilter(node, plan::MakeConjunction(terms));
    if (!PassesConditionsDown(*node)) return node;
    plan::Expressions below;
    for (const plan::ExpressionPtr& term : terms) {
      if (plan::ExpressionPtr own = TermBelow(term, *node)) below.push_back(std::move(own));
    }
    std::vector<plan::PlanPtr> inputs = node->inputs;
    inputs[0] = WithTermsAtJoins(inputs[0], below);
    return plan::WithInputs(node, std::move(inputs));
  }

  void Collect(const plan::PlanPtr& node, std::vector<plan::PlanPtr>& inputs, plan::Expressions& conditions) const {
    const plan::ExpressionPtr condition = plan::InnerConditionOf(*node);
    if (!condition || shared_.contains(node.get())) {
      inputs.push_back(node);
      return;
    }
    for (const plan::PlanPtr& input : node->inputs) Collect(input, inputs, conditions);
    if (!plan::AreEquivalent(condition, plan::MakeBoolean(true))) Append(conditions, plan::SplitConjunction(condition));
  }

  /// Whether the inputs are worth reordering: there are at least three, and an intermediate result could be large. The
  /// product of all inputs but the smallest bounds every such result.
  bool CanOrderMatter(const std::vector<plan::PlanPtr>& inputs) {
    if (inputs.size() < 3) return false;
    std::vector<double> rows;
    rows.reserve(inputs.size());
    for (const plan::PlanPtr& input : inputs) rows.push_back(statistics_.EstimateRows(input));
    rows.erase(std::ranges::min_element(rows));
    double product = 1;
    for (const double factor : rows) product *= factor;
    return product > static_cast<double>(thresholds_.unordered_join_rows);
  }

  plan::PlanPtr root_;
  const Thresholds& thresholds_;
  KeyStatistics statistics_;
  std::map<const plan::Plan*, int> uses_;
  /// The nodes of the original plan that are inputs of a filter or an inner join.
  std::set<const plan::Plan*> joined_further_;
  /// The nodes that have several users, in the new plan.
  std::set<const plan::Plan*> shared_;
};

}  // namespace

Query OrderJoins(const Query& query, duck::Database& database) {
  bool has_choice = false;
  plan::VisitPlans(query.plan, [&](const plan::PlanPtr& node) {
    has_choice |= IsInnerJoin(*node) && std::ranges::any_of(node->inputs, [](const auto& input) {
                    return bool(plan::InnerConditionOf(*input));
                  });
  });
  if (!has_choice) return query;
  const plan::PlanPtr tied = JoinPass(query.plan, database, query.clock_micros).CopyConditionsDown();
  return {.plan = JoinPass(tied, database, query.clock_micros).Reorder(), .clock_micros = query.clock_micros};
}

}  // namespace mlv::engine
