#include "erase/moved_condition.h"

#include <algorithm>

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

/// Maps each column that carries the values of a column of the condition to that column's position in the condition.
using Carriers = std::map<plan::ColumnId, size_t>;

std::optional<size_t> CarriedBy(plan::ExpressionPtr value, const Carriers& carriers) {
  while (value->As<plan::Cast>() != nullptr && value->type.ToSql() == value->children[0]->type.ToSql())
    value = value->children[0];
  const auto* column = value->As<plan::ColumnReference>();
  return column != nullptr && carriers.contains(column->id) ? std::optional(carriers.at(column->id)) : std::nullopt;
}

void NoteCarriers(const plan::Plan& node, Carriers& carriers) {
  plan::Expressions values;
  if (const auto* project = node.As<plan::Project>()) values = project->expressions;
  if (const auto* aggregate = node.As<plan::Aggregate>()) values = aggregate->keys;
  if (node.As<plan::SetOperation>() != nullptr) values = plan::MakeReferences(node.inputs[0]->columns);
  for (size_t index = 0; index < values.size(); ++index) {
    const std::optional<size_t> carried = CarriedBy(values[index], carriers);
    // Every branch of a set operation must carry the column, since in another table the value may mean someone else.
    const auto differs = [&](const plan::PlanPtr& branch) {
      return CarriedBy(plan::MakeReference(branch->columns[index]), carriers) != carried;
    };
    if (carried && (node.As<plan::SetOperation>() == nullptr || std::ranges::none_of(node.inputs, differs)))
      carriers[node.columns[index].id] = *carried;
  }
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

NamedCondition NamedCondition::Over(plan::ExpressionPtr predicate, const plan::Columns& columns) {
  const std::set<plan::ColumnId> read = plan::ColumnsIn(predicate);
  NamedCondition condition{.predicate = std::move(predicate), .columns = columns};
  std::erase_if(condition.columns, [&](const plan::Column& column) { return !read.contains(column.id); });
  return condition;
}

plan::PlanPtr NamedCondition::Filter(const plan::PlanPtr& rows) const {
  return plan::MakeFilter(rows, PredicateOn(*this, *rows));
}

std::optional<NamedCondition> CarryUp(const plan::PlanPtr& query, const Conditions& given) {
  Carriers carriers;
  std::vector<const NamedCondition*> scanned;
  bool has_join = false;
  plan::VisitPlans(query, [&](const plan::PlanPtr& node) {
    NoteCarriers(*node, carriers);
    has_join = has_join || node->As<plan::Join>() != nullptr;
    const auto* scan = node->As<plan::Scan>();
    if (scan == nullptr || !given.contains(scan->table)) return;
    const plan::Columns& columns = scanned.emplace_back(&given.at(scan->table))->columns;
    for (size_t index = 0; index < columns.size(); ++index) {
      if (const auto own = FindField(plan::SchemaOf(*node), columns[index].name))
        carriers[node->columns[*own].id] = index;
    }
  });
  if (scanned.empty() || scanned[0]->columns.empty()) return std::nullopt;
  NamedCondition condition = *scanned[0];
  // If two scans with the condition are joined, its columns could come from different rows.
  if (condition.columns.size() > 1 && scanned.size() > 1 && has_join) return std::nullopt;
  plan::ExpressionPtr has_value = plan::MakeBoolean(false);
  for (size_t index = 0; index < condition.columns.size(); ++index) {
    const auto carrier = std::ranges::find_if(query->columns, [&](const plan::Column& column) {
      return CarriedBy(plan::MakeReference(column), carriers) == index;
    });
    if (carrier == query->columns.end()) return std::nullopt;
    condition.columns[index].name = carrier->name;
    has_value =
        plan::MakeCall("or", {has_value, plan::MakeCall("isnotnull", {plan::MakeReference(condition.columns[index])})});
  }
  // An outer join or a rollup pads with NULL where there was no source row, and such rows must not match.
  condition.predicate = plan::MakeConjunction({condition.predicate, has_value});
  return condition;
}

std::optional<Conditions> PushDown(const plan::PlanPtr& query, const NamedCondition& condition) {
  Conditions found;
  return Descend(query, PredicateOn(condition, *query), found) ? std::optional(found) : std::nullopt;
}

}  // namespace mlv::erase
