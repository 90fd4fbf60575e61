#include <algorithm>

#include "base/append.h"
#include "incremental/partial_aggregates.h"
#include "plan/functions/function.h"
#include "plan/functions/resolve.h"
#include "plan/transform.h"

namespace mlv::incremental {
namespace {

class AggregateSplitter {
 public:
  AggregateSplitter(plan::Expressions keys, plan::Columns key_columns)
      : partials_{.keys = std::move(keys)}, columns_(std::move(key_columns)), results_(plan::MakeReferences(columns_)) {
    Partial(plan::MakeCall("count", {}), Merge::kAdd);
  }

  /// Adds one of the node's calls. Returns false if its results do not merge.
  bool Add(const plan::ExpressionPtr& call) {
    results_.push_back(FromPartials(call));
    return results_.back() != nullptr;
  }

  SplitAggregate Finish(const plan::Plan& node) && {
    const plan::PlanPtr partials = plan::MakePlan(std::move(partials_), std::move(columns_), node.inputs);
    return {.partials = partials,
            .merges = std::move(merges_),
            .results = plan::MakePlan(plan::Project{std::move(results_)}, node.columns, {partials})};
  }

  /// Like Finish, for grouping sets. The partial results are those of the finest groups, and each set merges them.
  /// Returns nothing if they cannot be merged that way.
  std::optional<SplitAggregate> FinishGroupingSets(const plan::Plan& node) && {
    if (partials_.keys.empty() || std::ranges::count(merges_, Merge::kKeep) > 0) return std::nullopt;
    const plan::Columns flags(node.columns.end() - std::ssize(partials_.keys), node.columns.end());
    const plan::Expressions values = plan::MakeReferences(columns_);
    plan::Aggregate sets{.keys = {values.begin(), values.begin() + std::ssize(flags)}};
    sets.grouping_sets = std::get<plan::Aggregate>(node.node).grouping_sets;
    for (size_t index = 0; index < merges_.size(); ++index) {
      const plan::ExpressionPtr& value = values[flags.size() + index];
      sets.aggregates.push_back(plan::MakeCall(MergingFunction(partials_.aggregates[index], merges_[index]), {value}));
    }
    plan::Columns merged;
    for (const plan::Column& column : columns_) merged.push_back(plan::NewColumn(column.name, column.type));
    for (plan::ExpressionPtr& result : results_)
      result = plan::Substitute(result, columns_, plan::MakeReferences(merged));
    Append(results_, plan::MakeReferences(flags));
    SplitAggregate split = std::move(*this).Finish(node);
    split.results = plan::WithInputs(split.results,
                                     {plan::MakePlan(std::move(sets), Concatenate(merged, flags), {split.partials})});
    return split;
  }

 private:
  plan::ExpressionPtr Partial(const plan::ExpressionPtr& call, Merge merge) {
    const auto known =
        std::ranges::find_if(partials_.aggregates, [&](const auto& other) { return plan::AreEquivalent(call, other); });
    const size_t column = partials_.keys.size() + static_cast<size_t>(known - partials_.aggregates.begin());
    if (column == columns_.size()) {
      partials_.aggregates.push_back(call);
      merges_.push_back(merge);
      columns_.push_back(plan::NewColumn("partial", call->type));
    }
    return plan::MakeReference(columns_[column]);
  }

  /// Adds the partial result `function(value)`, over the rows that pass the FILTER of `call`.
  plan::ExpressionPtr PartialWithFilterOf(const plan::ExpressionPtr& call, std::string_view function,
                                          const plan::ExpressionPtr& value, Merge merge = Merge::kAdd) {
    const plan::ExpressionPtr other = plan::MakeCall(function, {value});
    return Partial(call->As<plan::AggregateCall>()->has_filter ? plan::WithFilter(other, call->children.back()) : other,
                   merge);
  }

  plan::ExpressionPtr FromPartials(const plan::ExpressionPtr& call) {
    const auto& aggregate = std::get<plan::AggregateCall>(call->node);
    const plan::Partials kind = aggregate.call.function->partials;
    if (kind == plan::Partials::kLeast) return Partial(call, Merge::kLeast);
    if (kind == plan::Partials::kGreatest) return Partial(call, Merge::kGreatest);
    if (kind == plan::Partials::kNone || aggregate.distinct || call->type.IsInterval()) return nullptr;
    if (kind == plan::Partials::kCount) return Partial(call, Merge::kAdd);
    const bool is_exact = !call->children[0]->type.IsFloating();
    const plan::ExpressionPtr count = PartialWithFilterOf(call, "count", call->children[0]);
    const plan::ExpressionPtr result = is_exact ? FromExactSum(call, count) : FromSumOfDoubles(call, count);
    return plan::MakeIf(plan::MakeCall(">", {count, plan::MakeInt(0)}), result, plan::MakeNull(call->type));
  }

  plan::ExpressionPtr FromExactSum(const plan::ExpressionPtr& call, const plan::ExpressionPtr& count) {
    const plan::Call& function = call->As<plan::AggregateCall>()->call;
    const plan::ExpressionPtr sum = PartialWithFilterOf(call, "wide_sum", call->children[0]);
    plan::ExpressionPtr result = plan::MakeCall("narrow_sum", {sum}, function.settings);
    if (function.function->partials == plan::Partials::kMean) {
      result = plan::MakeCall(call->type.IsFloating() ? "mean_of_integers" : "mean_of_decimals", {sum, count},
                              function.settings);
    }
    return plan::MakeExpression(result->node, call->type, result->children);
  }

  plan::ExpressionPtr FromSumOfDoubles(const plan::ExpressionPtr& call, const plan::ExpressionPtr& count) {
    const plan::ExpressionPtr& value = call->children[0];
    const plan::ExpressionPtr high = PartialWithFilterOf(call, "wide_sum", plan::MakeCall("high_part", {value}));
    const plan::ExpressionPtr low = PartialWithFilterOf(call, "wide_sum", plan::MakeCall("low_part", {value}));
    const plan::ExpressionPtr sum =
        plan::MakeCall("join_parts", {high, low, PartialWithFilterOf(call, "without_parts", value, Merge::kKeep)});
    const bool is_mean = call->As<plan::AggregateCall>()->call.function->partials == plan::Partials::kMean;
    return is_mean ? plan::MakeCall("/", {sum, count}) : sum;
  }

  plan::Aggregate partials_;
  plan::Columns columns_;
  plan::Expressions results_;
  std::vector<Merge> merges_;
};

}  // namespace

std::optional<SplitAggregate> Split(const plan::PlanPtr& node) {
  if (node->As<plan::Distinct>() != nullptr) {
    return AggregateSplitter(plan::MakeReferences(node->columns), node->columns).Finish(*node);
  }
  const auto* aggregate = node->As<plan::Aggregate>();
  if (aggregate == nullptr || std::ranges::any_of(plan::ExpressionsOf(*node), plan::HasSubquery)) return std::nullopt;
  plan::Columns keys(node->columns.begin(), node->columns.begin() + std::ssize(aggregate->keys));
  if (!aggregate->grouping_sets.empty()) {
    for (plan::Column& key : keys) key = plan::NewColumn(key.name, key.type);
  }
  AggregateSplitter splitter(aggregate->keys, std::move(keys));
  for (const plan::ExpressionPtr& call : aggregate->aggregates) {
    if (!splitter.Add(call)) return std::nullopt;
  }
  if (!aggregate->grouping_sets.empty()) return std::move(splitter).FinishGroupingSets(*node);
  return std::move(splitter).Finish(*node);
}

plan::PlanPtr SplitAggregate::ResultsOver(const plan::PlanPtr& rows) const {
  const plan::PlanPtr& below = results->inputs[0];
  return plan::WithInputs(results, {below == partials ? rows : plan::WithInputs(below, {rows})});
}

std::string_view MergingFunction(const plan::ExpressionPtr& partial, Merge merge) {
  if (merge == Merge::kAdd) return partial->type.IsIntegral() ? "sum" : "wide_sum";
  return std::get<plan::AggregateCall>(partial->node).call.function->name;
}

}  // namespace mlv::incremental
