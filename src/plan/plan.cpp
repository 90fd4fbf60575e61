#include "plan/plan.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/append.h"
#include "base/overloaded.h"

namespace mlv::plan {
namespace {

Columns NewColumns(const Schema& schema) {
  Columns columns;
  columns.reserve(schema.size());
  for (const Field& field : schema) columns.push_back(NewColumn(field.name, field.type));
  return columns;
}

/// Makes a node that outputs the same columns as its input.
PlanPtr MakePassThrough(PlanPtr input, Plan::Node node) {
  Columns columns = input->columns;
  return MakePlan(std::move(node), std::move(columns), {std::move(input)});
}

void VisitUnseen(const PlanPtr& plan, std::unordered_set<const Plan*>& seen,
                 const std::function<void(const PlanPtr&)>& visit) {
  if (!seen.insert(plan.get()).second) return;
  for (const PlanPtr& used : PlansUsedBy(*plan)) VisitUnseen(used, seen, visit);
  visit(plan);
}

}  // namespace

PlanPtr MakePlan(Plan::Node node, Columns columns, std::vector<PlanPtr> inputs) {
  return std::make_shared<const Plan>(std::move(node), std::move(columns), std::move(inputs));
}

PlanPtr MakeScan(TablePtr table) {
  Columns columns = NewColumns(table->schema());
  return MakePlan(Scan{std::move(table)}, std::move(columns));
}

PlanPtr MakeValues(const Schema& schema, const std::vector<Row>& rows) {
  Values values;
  for (const Row& row : rows) {
    Expressions& cells = values.rows.emplace_back();
    for (size_t index = 0; index < schema.size(); ++index) cells.push_back(MakeLiteral(row[index], schema[index].type));
  }
  return MakePlan(std::move(values), NewColumns(schema));
}

PlanPtr MakeFilter(PlanPtr input, ExpressionPtr predicate) {
  return MakePassThrough(std::move(input), Filter{std::move(predicate)});
}

PlanPtr MakeExtension(PlanPtr input, const Expressions& expressions, const Columns& columns) {
  if (expressions.empty()) return input;
  Project project{Concatenate(MakeReferences(input->columns), expressions)};
  Columns output = Concatenate(input->columns, columns);
  return MakePlan(std::move(project), std::move(output), {std::move(input)});
}

PlanPtr MakeProject(PlanPtr input, Expressions expressions, const std::vector<std::string>& names) {
  Columns columns;
  for (size_t index = 0; index < expressions.size(); ++index) {
    columns.push_back(NewColumn(names.at(index), expressions[index]->type));
  }
  return MakePlan(Project{std::move(expressions)}, std::move(columns), {std::move(input)});
}

PlanPtr MakeSelection(PlanPtr input, Columns columns) {
  Project project{MakeReferences(columns)};
  return MakePlan(std::move(project), std::move(columns), {std::move(input)});
}

PlanPtr MakeCopy(PlanPtr input) {
  Expressions references = MakeReferences(input->columns);
  const std::vector<std::string> names = FieldNames(SchemaOf(*input));
  return MakeProject(std::move(input), std::move(references), names);
}

PlanPtr MakeJoin(JoinKind kind, PlanPtr left, PlanPtr right, ExpressionPtr condition, bool lateral) {
  Columns columns = left->columns;
  if (kind != JoinKind::kSemi && kind != JoinKind::kAnti) Append(columns, right->columns);
  Join join{.kind = kind, .condition = condition ? std::move(condition) : MakeBoolean(true), .lateral = lateral};
  return MakePlan(std::move(join), std::move(columns), {std::move(left), std::move(right)});
}

PlanPtr MakeSetOperation(SetOperator kind, bool all, std::vector<PlanPtr> inputs) {
  Columns columns = NewColumns(SchemaOf(*inputs.at(0)));
  return MakePlan(SetOperation{.kind = kind, .all = all}, std::move(columns), std::move(inputs));
}

PlanPtr MakeUnionAll(std::vector<PlanPtr> inputs) {
  return inputs.size() == 1 ? inputs[0] : MakeSetOperation(SetOperator::kUnion, true, std::move(inputs));
}

PlanPtr MakeUnionAll(Columns columns, std::vector<PlanPtr> inputs) {
  return MakePlan(SetOperation{.all = true}, std::move(columns), std::move(inputs));
}

PlanPtr MakeAggregate(PlanPtr input, Expressions keys, Expressions aggregates) {
  Columns columns;
  for (const ExpressionPtr& value : Concatenate(keys, aggregates)) columns.push_back(NewColumn("value", value->type));
  return MakePlan(Aggregate{.keys = std::move(keys), .aggregates = std::move(aggregates)}, std::move(columns),
                  {std::move(input)});
}

PlanPtr MakeDistinct(PlanPtr input) { return MakePassThrough(std::move(input), Distinct{}); }

PlanPtr MakeSort(PlanPtr input, Expressions keys, std::vector<SortOrder> order) {
  return MakePassThrough(std::move(input), Sort{.keys = std::move(keys), .order = std::move(order)});
}

PlanPtr MakeLimit(PlanPtr input, std::optional<int64_t> count, int64_t offset) {
  return MakePassThrough(std::move(input), Limit{.count = count, .offset = offset});
}

Schema SchemaOf(const Plan& plan) {
  Schema schema;
  schema.reserve(plan.columns.size());
  for (const Column& column : plan.columns) schema.push_back({.name = column.name, .type = column.type});
  return schema;
}

Expressions ExpressionsOf(const Plan& plan) {
  const Overloaded rules{[](const Values& values) {
                           Expressions cells;
                           for (const Expressions& row : values.rows) Append(cells, row);
                           return cells;
                         },
                         [](const Filter& filter) { return Expressions{filter.predicate}; },
                         [](const Project& project) { return project.expressions; },
                         [](const Join& join) { return Expressions{join.condition}; },
                         [](const Aggregate& aggregate) { return Concatenate(aggregate.keys, aggregate.aggregates); },
                         [](const Window& window) { return window.calls; },
                         [](const Generate& generate) { return Expressions{generate.array}; },
                         [](const Sort& sort) { return sort.keys; },
                         [](const auto&) { return Expressions{}; }};
  return std::visit(rules, plan.node);
}

void VisitExpressions(const Plan& plan, const std::function<void(const Expression&)>& visit) {
  for (const ExpressionPtr& root : ExpressionsOf(plan)) {
    AnyOf(root, [&](const Expression& expression) {
      visit(expression);
      return false;
    });
  }
}

std::vector<PlanPtr> PlansUsedBy(const Plan& plan) {
  std::vector<PlanPtr> used = plan.inputs;
  VisitExpressions(plan, [&](const Expression& expression) {
    if (const auto* subquery = expression.As<Subquery>()) used.push_back(subquery->plan);
  });
  return used;
}

void VisitPlans(const PlanPtr& plan, const std::function<void(const PlanPtr&)>& visit) {
  std::unordered_set<const Plan*> seen;
  VisitUnseen(plan, seen, visit);
}

std::set<ColumnId> OuterColumns(const PlanPtr& plan) {
  std::set<ColumnId> referenced;
  std::set<ColumnId> defined;
  const auto define = [&](const Columns& columns) {
    for (const Column& column : columns) defined.insert(column.id);
  };
  VisitPlans(plan, [&](const PlanPtr& node) {
    define(node->columns);
    VisitExpressions(*node, [&](const Expression& expression) {
      if (const auto* column = expression.As<ColumnReference>()) referenced.insert(column->id);
      if (const auto* lambda = expression.As<Lambda>()) define(lambda->parameters);
    });
  });
  std::erase_if(referenced, [&](ColumnId id) { return defined.contains(id); });
  return referenced;
}

std::vector<TablePtr> TablesRead(const PlanPtr& plan) {
  std::vector<TablePtr> tables;
  VisitPlans(plan, [&](const PlanPtr& node) {
    const auto* scan = node->As<Scan>();
    if (scan != nullptr && std::ranges::find(tables, scan->table) == tables.end()) tables.push_back(scan->table);
  });
  return tables;
}

}  // namespace mlv::plan
