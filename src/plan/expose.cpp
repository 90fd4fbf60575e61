#include "plan/expose.h"

#include <algorithm>

#include "plan/transform.h"

namespace mlv::plan {
namespace {

const Column* FindColumnById(const Columns& columns, ColumnId id) {
  const auto found = std::ranges::find(columns, id, &Column::id);
  return found == columns.end() ? nullptr : &*found;
}

/// Finds the output column of `node` that is a plain copy of `column`. `values` compute the node's first columns.
const Column* FindRepetition(const Plan& node, const Expressions& values, const Column& column) {
  const auto found = std::ranges::find_if(values, [&](const ExpressionPtr& value) {
    return value->As<ColumnReference>() != nullptr && value->As<ColumnReference>()->id == column.id;
  });
  return found == values.end() ? nullptr : &node.columns[static_cast<size_t>(found - values.begin())];
}

Exposed ThroughProject(const PlanPtr& node, const Exposed& below) {
  Project project = *node->As<Project>();
  if (const Column* same = FindRepetition(*node, project.expressions, below.column)) return {node, *same};
  Columns columns = node->columns;
  columns.push_back(NewColumn(below.column.name, below.column.type));
  project.expressions.push_back(MakeReference(below.column));
  return {.plan = MakePlan(std::move(project), columns, {below.plan}), .column = columns.back()};
}

/// Carries an exposed column through `node`. `below` replaces the node's input number `index`.
std::optional<Exposed> PassUp(const PlanPtr& node, size_t index, const Exposed& below) {
  if (node->As<Project>() != nullptr) return ThroughProject(node, below);
  if (const auto* aggregate = node->As<Aggregate>()) {
    const Column* key = FindRepetition(*node, aggregate->keys, below.column);
    return key != nullptr ? std::optional(Exposed{node, *key}) : std::nullopt;
  }
  if (FindColumnById(node->columns, below.column.id) != nullptr) return Exposed{node, below.column};
  if (node->As<Distinct>() != nullptr) return std::nullopt;
  std::vector<PlanPtr> inputs = node->inputs;
  inputs[index] = below.plan;
  const PlanPtr wider = WithInputs(node, std::move(inputs));
  if (FindColumnById(wider->columns, below.column.id) == nullptr) return std::nullopt;
  Columns columns = node->columns;
  columns.push_back(below.column);
  return Exposed{.plan = MakeSelection(wider, std::move(columns)), .column = below.column};
}

/// Searches for `wanted` below `node`. `searched` keeps a shared plan from being searched once for each use.
std::optional<Exposed> ExposeOnce(const PlanPtr& node, ColumnId wanted, std::set<const Plan*>& searched) {
  if (const Column* column = FindColumnById(node->columns, wanted)) return Exposed{node, *column};
  if (node->As<SetOperation>() != nullptr || node->As<Recursion>() != nullptr) return std::nullopt;
  if (!searched.insert(node.get()).second) return std::nullopt;
  for (size_t index = 0; index < node->inputs.size(); ++index) {
    if (const auto below = ExposeOnce(node->inputs[index], wanted, searched)) return PassUp(node, index, *below);
  }
  return std::nullopt;
}

/// Collects the nodes other than projections, in the order of the query's text. Returns false unless each output row is
/// made of single rows of the tables.
bool CollectJoinsAndScans(const PlanPtr& node, std::vector<PlanPtr>& nodes) {
  // The keys of a plan that is used twice would be those of only one use.
  if (std::ranges::count(nodes, node) > 0) return node->As<Join>() == nullptr;
  const bool keeps_rows = node->inputs.empty() || node->As<Project>() != nullptr || node->As<Filter>() != nullptr ||
                          node->As<Join>() != nullptr || node->As<Sort>() != nullptr;
  if (!keeps_rows) return false;
  if (!std::ranges::all_of(node->inputs, [&](const PlanPtr& input) { return CollectJoinsAndScans(input, nodes); }))
    return false;
  if (node->As<Project>() == nullptr) nodes.push_back(node);
  return true;
}

/// Returns the join conditions that the node holds. For tables joined by commas, those are equalities in a Filter.
Expressions JoinConditionsOf(const Plan& node) {
  if (const auto* join = node.As<Join>()) return join->condition ? Expressions{join->condition} : Expressions();
  if (node.As<Filter>() == nullptr || node.inputs[0]->As<Join>() == nullptr) return {};
  Expressions terms = SplitConjunction(node.As<Filter>()->predicate);
  std::erase_if(terms, [](const ExpressionPtr& term) { return !IsCallOf(*term, "=") || ColumnsIn(term).size() < 2; });
  return terms;
}

std::string TableOfColumn(const std::vector<PlanPtr>& nodes, ColumnId id) {
  for (const PlanPtr& node : nodes) {
    const auto* scan = node->As<Scan>();
    if (scan != nullptr && FindColumnById(node->columns, id) != nullptr) return scan->table->name().back();
  }
  return {};
}

}  // namespace

std::optional<Exposed> Expose(const PlanPtr& plan, ColumnId wanted) {
  std::set<const Plan*> searched;
  return ExposeOnce(plan, wanted, searched);
}

std::vector<JoinKey> ExposeJoinKeys(PlanPtr& plan) {
  std::vector<PlanPtr> nodes;
  if (!CollectJoinsAndScans(plan, nodes)) return {};
  std::vector<JoinKey> keys;
  for (const PlanPtr& node : nodes) {
    for (const ExpressionPtr& condition : JoinConditionsOf(*node)) {
      for (const ColumnId id : ColumnsIn(condition)) {
        const Column* joined = FindColumnById(node->columns, id);
        if (joined == nullptr || std::ranges::count(keys, id, &JoinKey::origin) > 0) continue;
        const std::optional<Exposed> exposed = Expose(plan, id);
        if (!exposed) continue;
        plan = exposed->plan;
        keys.push_back({.origin = id,
                        .table = TableOfColumn(nodes, id),
                        .column = {.id = exposed->column.id, .name = joined->name, .type = joined->type}});
      }
    }
  }
  return keys;
}

}  // namespace mlv::plan
