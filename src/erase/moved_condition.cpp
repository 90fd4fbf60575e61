#include "erase/moved_condition.h"

#include <algorithm>
#include <ranges>

#include "plan/conform.h"
#include "plan/functions/resolve.h"
#include "plan/transform.h"
#include "plan/volatility.h"

namespace mlv::erase {
namespace {

plan::ExpressionPtr PredicateOn(const NamedCondition& condition, const plan::Plan& rows) {
  const Schema schema = plan::SchemaOf(rows);
  plan::Expressions values;
  for (const plan::Column& column : condition.columns) {
    const std::optional<size_t> index = FindField(schema, column.name);
    values.push_back(index ? plan::Conform(plan::MakeReference(rows.columns[*index]), column.type, {})
                           : plan::MakeNull(column.type));
  }
  return plan::Substitute(condition.predicate, condition.columns, values);
}

/// Returns the condition that one of the columns of `condition` is not NULL.
NamedCondition HasValue(NamedCondition condition) {
  condition.predicate = MakeDisjunction(MakeTestsForValues(condition.columns));
  return condition;
}

/// For each column of the condition, the positions of a node's columns that copy it. All copy the same source row.
using Carriers = std::vector<std::set<size_t>>;

/// The ways in which a node's columns carry the condition.
struct Carried {
  std::set<Carriers> ways;
  bool is_partial = false;

  /// Adds `carriers` unless they lack a column of the condition, and returns whether it did.
  bool Add(const Carriers& carriers) {
    if (carriers.empty() || std::ranges::any_of(carriers, &std::set<size_t>::empty)) return false;
    ways.insert(carriers);
    return true;
  }
};

bool Copies(plan::ExpressionPtr value, const plan::Column& column) {
  while (value->As<plan::Cast>() != nullptr && value->type.ToSql() == value->children[0]->type.ToSql())
    value = value->children[0];
  const auto* reference = value->As<plan::ColumnReference>();
  return reference != nullptr && reference->id == column.id;
}

/// Moves carriers from the columns of `input` to the `values` that are computed from them.
Carriers Through(const Carriers& carriers, const plan::Plan& input, const plan::Expressions& values) {
  Carriers moved;
  for (const std::set<size_t>& positions : carriers) {
    std::set<size_t>& copies = moved.emplace_back();
    for (size_t index = 0; index < values.size(); ++index) {
      if (std::ranges::any_of(positions, [&](size_t it) { return Copies(values[index], input.columns[it]); }))
        copies.insert(index);
    }
  }
  return moved;
}

Carried CarriedByScan(const plan::Plan& scan, const CarriedCondition& given) {
  Carried carried{.is_partial = given.is_partial || given.alternatives.empty()};
  for (const NamedCondition& alternative : given.alternatives) {
    Carriers carriers;
    for (const plan::Column& column : alternative.columns) {
      carriers.emplace_back();
      if (const auto own = FindField(plan::SchemaOf(scan), column.name)) carriers.back().insert(*own);
    }
    if (!carried.Add(carriers)) carried.is_partial = true;
  }
  return carried;
}

/// Every branch of a set operation must carry a column, since in another table the value may mean someone else.
Carried CarriedByBoth(const Carried& first, const Carried& second) {
  Carried both;
  for (const Carriers& one : first.ways) {
    for (const Carriers& other : second.ways) {
      Carriers common = one;
      for (size_t index = 0; index < common.size(); ++index)
        std::erase_if(common[index], [&](size_t position) { return !other[index].contains(position); });
      both.Add(common);
    }
  }
  both.is_partial =
      first.is_partial || second.is_partial || both.ways.size() < std::max(first.ways.size(), second.ways.size());
  return both;
}

Carried CarriedBy(const plan::Plan& node, const std::map<plan::PlanPtr, Carried>& below) {
  if (node.As<plan::SetOperation>() != nullptr) {
    Carried carried = below.at(node.inputs[0]);
    for (const plan::PlanPtr& branch : node.inputs | std::views::drop(1))
      carried = CarriedByBoth(carried, below.at(branch));
    return carried;
  }
  plan::Expressions values = plan::MakeReferences(node.columns);
  if (const auto* project = node.As<plan::Project>()) values = project->expressions;
  if (const auto* aggregate = node.As<plan::Aggregate>()) values = aggregate->keys;
  Carried carried;
  for (const plan::PlanPtr& input : node.inputs) {
    carried.is_partial = carried.is_partial || below.at(input).is_partial;
    for (const Carriers& carriers : below.at(input).ways) {
      if (!carried.Add(Through(carriers, *input, values))) carried.is_partial = true;
    }
    // The right side of a semi or an anti join gives the result no values.
    const auto* join = node.As<plan::Join>();
    if (join != nullptr && (join->kind == plan::JoinKind::kSemi || join->kind == plan::JoinKind::kAnti)) break;
  }
  return carried;
}

bool Descend(const plan::PlanPtr& node, const plan::ExpressionPtr& predicate, Conditions& found) {
  const auto below = [&](const plan::PlanPtr& input, const plan::Expressions& values) {
    const plan::Columns columns(node->columns.begin(), node->columns.begin() + std::ssize(values));
    if (!plan::IsOver(predicate, columns)) return false;
    const plan::ExpressionPtr moved = plan::Substitute(predicate, columns, values);
    return plan::VolatilityOf(moved) <= plan::VolatilityOf(predicate) && Descend(input, moved, found);
  };
  if (const auto* scan = node->As<plan::Scan>()) {
    const auto known = found.find(scan->table);
    const plan::ExpressionPtr either =
        known == found.end() ? predicate : plan::MakeCall("or", {predicate, PredicateOn(known->second, *node)});
    found[scan->table] = NamedCondition::Over(either, node->columns);
    return true;
  }
  if (const auto* project = node->As<plan::Project>()) return below(node->inputs[0], project->expressions);
  if (const auto* aggregate = node->As<plan::Aggregate>()) return below(node->inputs[0], aggregate->keys);
  if (node->As<plan::SetOperation>() != nullptr) {
    return std::ranges::all_of(
        node->inputs, [&](const plan::PlanPtr& input) { return below(input, plan::MakeReferences(input->columns)); });
  }
  const auto has_columns = [&](const plan::PlanPtr& input) { return plan::IsOver(predicate, input->columns); };
  const auto input = std::ranges::find_if(node->inputs, has_columns);
  return node->inputs.empty() || (input != node->inputs.end() && Descend(*input, predicate, found));
}

}  // namespace

plan::ExpressionPtr MakeDisjunction(plan::Expressions terms) {
  if (terms.size() < 2) return terms.empty() ? plan::MakeBoolean(false) : terms[0];
  return plan::MakeCall("or", std::move(terms));
}

plan::Expressions MakeTestsForValues(const plan::Columns& columns) {
  plan::Expressions tests = plan::MakeReferences(columns);
  for (plan::ExpressionPtr& test : tests) test = plan::MakeCall("isnotnull", {test});
  return tests;
}

NamedCondition NamedCondition::Over(plan::ExpressionPtr predicate, const plan::Columns& columns) {
  const std::set<plan::ColumnId> read = plan::ColumnsIn(predicate);
  NamedCondition condition{.predicate = std::move(predicate), .columns = columns};
  std::erase_if(condition.columns, [&](const plan::Column& column) { return !read.contains(column.id); });
  return condition;
}

plan::PlanPtr NamedCondition::Filter(const plan::PlanPtr& rows) const {
  return plan::MakeFilter(rows, PredicateOn(*this, *rows));
}

plan::PlanPtr CarriedCondition::Filter(const plan::PlanPtr& rows) const {
  plan::Expressions terms;
  for (const NamedCondition& alternative : alternatives) terms.push_back(PredicateOn(alternative, *rows));
  return terms.empty() ? nullptr : plan::MakeFilter(rows, MakeDisjunction(terms));
}

plan::PlanPtr CarriedCondition::Undecided(const plan::PlanPtr& rows) const {
  if (is_partial || alternatives.empty()) return rows;
  plan::Expressions terms;
  for (const NamedCondition& alternative : alternatives) terms.push_back(PredicateOn(HasValue(alternative), *rows));
  return plan::MakeFilter(rows, plan::MakeCall("not", {plan::MakeConjunction(std::move(terms))}));
}

CarriedCondition CarryUp(const plan::PlanPtr& query, const CarriedConditions& given) {
  std::map<plan::PlanPtr, Carried> carried;
  NamedCondition condition;
  plan::VisitPlans(query, [&](const plan::PlanPtr& node) {
    const auto* scan = node->As<plan::Scan>();
    if (scan == nullptr || !given.contains(scan->table)) {
      carried[node] = CarriedBy(*node, carried);
      return;
    }
    const CarriedCondition& own = given.at(scan->table);
    carried[node] = CarriedByScan(*node, own);
    if (!own.alternatives.empty()) condition = own.alternatives[0];
  });
  CarriedCondition result{.is_partial = carried.at(query).is_partial};
  for (const Carriers& carriers : carried.at(query).ways) {
    NamedCondition& alternative = result.alternatives.emplace_back(condition);
    for (size_t index = 0; index < carriers.size(); ++index)
      alternative.columns[index].name = query->columns[*carriers[index].begin()].name;
    // An outer join or a rollup pads with NULL where there was no source row, and such rows must not match.
    alternative.predicate = plan::MakeConjunction({condition.predicate, HasValue(condition).predicate});
  }
  return result;
}

std::optional<Conditions> PushDown(const plan::PlanPtr& query, const NamedCondition& condition) {
  Conditions found;
  return Descend(query, PredicateOn(condition, *query), found) ? std::optional(found) : std::nullopt;
}

}  // namespace mlv::erase
