#include "plan/view_query.h"

#include "base/append.h"
#include "plan/binder/expression_binder.h"
#include "plan/binder/query_binder.h"
#include "plan/collations.h"

namespace mlv::plan {
namespace {

const ast::Select* FindOutermostSelect(const ast::Query& query) {
  const auto* inner = std::get_if<ast::QueryPtr>(&query.body);
  return inner != nullptr ? FindOutermostSelect(**inner) : std::get_if<ast::Select>(&query.body);
}

}  // namespace

ViewQuery BindViewQuery(const ast::Query& query, const BindContext& context, const TablePtr& files) {
  OutermostSelect outermost{.select = FindOutermostSelect(query)};
  if (files) {
    outermost.input.plan = MakeScan(files);
    outermost.input.names = NamesOfColumns(outermost.input.plan->columns);
    outermost.input.names.back().is_metadata = true;
  }
  Environment environment = OutermostEnvironment(context);
  environment.outermost = &outermost;
  PlanPtr plan = RefuseCollatedUse(BindQueryIn(query, environment));
  return {.plan = std::move(plan), .inputs = std::move(outermost.input.names)};
}

BoundCheck BindCheck(const ast::Expression& check, const Columns& columns, const Names& inputs,
                     const BindContext& context) {
  const Names outputs = NamesOfColumns(columns);
  const Scope input_scope{.names = &inputs};
  const Scope scope{.names = &outputs, .next = &input_scope};
  const Environment environment = OutermostEnvironment(context);
  ComputedColumns aggregates;
  const Clause clause{.name = "a constraint", .scope = &scope, .input_scope = &scope, .aggregates = &aggregates};
  ExpressionPtr condition = ExpressionBinder(environment, clause).Bind(check);
  Columns named;
  for (const Name& input : inputs) {
    if (const auto* column = input.value->As<ColumnReference>()) named.push_back({column->id, input.name});
  }
  for (const ExpressionPtr& part : Concatenate({condition}, aggregates.expressions)) RefuseCollatedUse(part, named);
  return {.condition = std::move(condition), .aggregates = aggregates.expressions, .results = aggregates.columns};
}

}  // namespace mlv::plan
