#include "engine/scan_conditions.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "base/append.h"
#include "base/error.h"
#include "base/overloaded.h"
#include "plan/constant.h"

namespace mlv::engine {
namespace {

/// Conditions on their way down a plan. Until they reach a scan, their `column` is a plan::ColumnId and not a position.
using Conditions = std::vector<delta::Condition>;

struct ComparisonName {
  std::string_view function;
  delta::Comparison comparison;
  delta::Comparison mirrored;
};

constexpr auto kComparisonNames = std::to_array<ComparisonName>({
    {"=", delta::Comparison::kEqual, delta::Comparison::kEqual},
    {"<", delta::Comparison::kLess, delta::Comparison::kGreater},
    {"<=", delta::Comparison::kLessOrEqual, delta::Comparison::kGreaterOrEqual},
    {">", delta::Comparison::kGreater, delta::Comparison::kLess},
    {">=", delta::Comparison::kGreaterOrEqual, delta::Comparison::kLessOrEqual},
    {"in", delta::Comparison::kIn, delta::Comparison::kIn},
    {"isnull", delta::Comparison::kIsNull, delta::Comparison::kIsNull},
    {"isnotnull", delta::Comparison::kIsNotNull, delta::Comparison::kIsNotNull},
});

std::optional<delta::Condition> AsComparison(const plan::Expression& term) {
  const auto* name =
      std::ranges::find_if(kComparisonNames, [&](const auto& known) { return plan::IsCallOf(term, known.function); });
  if (name == kComparisonNames.end()) return std::nullopt;
  plan::Expressions operands = term.children;
  const bool is_mirrored = operands.size() == 2 && operands[0]->As<plan::ColumnReference>() == nullptr;
  if (is_mirrored) std::swap(operands[0], operands[1]);
  const auto* column = operands[0]->As<plan::ColumnReference>();
  if (column == nullptr || operands[0]->type.IsNested()) return std::nullopt;
  delta::Condition condition{.column = column->id, .comparison = is_mirrored ? name->mirrored : name->comparison};
  for (const plan::ExpressionPtr& operand : std::span(operands).subspan(1)) {
    std::optional<Value> value = plan::EvaluateConstant(operand);
    if (!value) return std::nullopt;
    condition.values.push_back(std::move(*value));
  }
  return condition;
}

std::optional<delta::Condition> AsCondition(const plan::Expression& term) {
  if (!plan::IsCallOf(term, "or") || term.children.size() != 2) return AsComparison(term);
  const std::optional<delta::Condition> below = AsComparison(*term.children[0]);
  const std::optional<delta::Condition> above = AsComparison(*term.children[1]);
  if (!below || !above || below->column != above->column || below->comparison != delta::Comparison::kLessOrEqual ||
      above->comparison != delta::Comparison::kGreaterOrEqual) {
    return std::nullopt;
  }
  return delta::Condition{.column = below->column,
                          .comparison = delta::Comparison::kOutside,
                          .values = Concatenate(below->values, above->values)};
}

Conditions ConditionsIn(const plan::ExpressionPtr& predicate) {
  Conditions conditions;
  for (const plan::ExpressionPtr& term : plan::SplitConjunction(predicate)) {
    try {
      if (std::optional<delta::Condition> condition = AsCondition(*term)) conditions.push_back(std::move(*condition));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a bad constant is an error only if a row reaches it
    }
  }
  return conditions;
}

/// Moves conditions below a projection. Only those on `outputs` that are plain copies of an input column survive.
Conditions ThroughCopies(const Conditions& conditions, const plan::Columns& outputs, const plan::Expressions& values) {
  Conditions renamed;
  for (const delta::Condition& condition : conditions) {
    const auto index =
        static_cast<size_t>(std::ranges::find(outputs, condition.column, &plan::Column::id) - outputs.begin());
    const auto* source = index < values.size() ? values[index]->As<plan::ColumnReference>() : nullptr;
    if (source != nullptr) renamed.emplace_back(condition).column = source->id;
  }
  return renamed;
}

Conditions ForJoinInput(const plan::Join& join, bool is_left, const Conditions& above) {
  using Kind = plan::JoinKind;
  const Kind kind = join.kind;
  const bool keeps_unmatched =
      kind == Kind::kFull || (is_left ? kind == Kind::kLeft || kind == Kind::kAnti : kind == Kind::kRight);
  const bool is_padded = kind == Kind::kFull || kind == (is_left ? Kind::kRight : Kind::kLeft);
  return Concatenate(is_padded ? Conditions() : above, keeps_unmatched ? Conditions() : ConditionsIn(join.condition));
}

Conditions ForInput(const plan::Plan& node, size_t input, const Conditions& above) {
  const Overloaded rules{
      [&](const plan::Filter& filter) { return Concatenate(above, ConditionsIn(filter.predicate)); },
      [&](const plan::Project& project) { return ThroughCopies(above, node.columns, project.expressions); },
      [&](const plan::Join& join) { return ForJoinInput(join, input == 0, above); },
      [&](const plan::Aggregate& aggregate) {
        return aggregate.grouping_sets.empty() ? ThroughCopies(above, node.columns, aggregate.keys) : Conditions();
      },
      [&](const plan::SetOperation&) {
        return ThroughCopies(above, node.columns, plan::MakeReferences(node.inputs[input]->columns));
      },
      [&](const plan::Generate&) { return above; },
      [&](const plan::Distinct&) { return above; },
      [&](const plan::Sort&) { return above; },
      [](const auto&) { return Conditions(); }};
  return std::visit(rules, node.node);
}

Conditions ByPosition(const Conditions& conditions, const plan::Columns& columns) {
  Conditions placed;
  for (const delta::Condition& condition : conditions) {
    const auto column = std::ranges::find(columns, condition.column, &plan::Column::id);
    if (column != columns.end()) placed.emplace_back(condition).column = static_cast<size_t>(column - columns.begin());
  }
  return placed;
}

}  // namespace

std::map<const plan::Plan*, Conditions> FindScanConditions(const plan::PlanPtr& root) {
  std::vector<plan::PlanPtr> nodes;
  std::map<const plan::Plan*, int> uses;
  plan::VisitPlans(root, [&](const plan::PlanPtr& node) {
    nodes.push_back(node);
    for (const plan::PlanPtr& used : plan::PlansUsedBy(*node)) ++uses[used.get()];
  });
  std::map<const plan::Plan*, Conditions> pending;
  std::map<const plan::Plan*, Conditions> scans;
  for (const plan::PlanPtr& node : nodes | std::views::reverse) {
    // No condition passes into a shared node, since another consumer may need the rows that it would exclude.
    const Conditions above = uses[node.get()] > 1 ? Conditions() : std::move(pending[node.get()]);
    if (node->As<plan::Scan>() != nullptr) scans[node.get()] = ByPosition(above, node->columns);
    for (size_t input = 0; input < node->inputs.size(); ++input) {
      pending[node->inputs[input].get()] = ForInput(*node, input, above);
    }
  }
  return scans;
}

}  // namespace mlv::engine
