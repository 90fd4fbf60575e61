#include "plan/binder.h"

#include <fmt/format.h>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "plan/binder/expression_binder.h"
#include "plan/binder/query_binder.h"
#include "plan/binder/user_functions.h"
#include "plan/coercion.h"
#include "plan/collations.h"
#include "plan/functions/registry.h"
#include "sql/parser.h"
#include "sql/table_names.h"

namespace mlv::plan {
namespace {

void RequireColumnCount(size_t count, const Schema& target) {
  if (count == target.size()) return;
  throw Error({.code = ErrorCode::kColumnCountMismatch,
               .message = fmt::format("the rows have {}, but need {}", Counted(static_cast<int64_t>(count), "column"),
                                      target.size()),
               .hint = fmt::format("The columns to fill are {}.", QuoteAll(FieldNames(target)))});
}

/// Binds `INSERT ... VALUES`. Each cell is converted on its own, so the cells of a column need no common type.
PlanPtr BindValuesInto(const ast::Values& values, const Schema& target, const Environment& environment) {
  std::vector<Expressions> rows = BindValueRows(values, environment);
  RequireColumnCount(rows[0].size(), target);
  for (size_t row = 0; row < rows.size(); ++row) {
    for (size_t column = 0; column < target.size(); ++column) {
      rows[row][column] = BindAt(values.rows[row][column]->position, [&] {
        return CastForStore(rows[row][column], target[column], environment.settings());
      });
    }
  }
  return MakePlan(Values{std::move(rows)}, MakeValues(target, {})->columns);
}

PlanPtr BindInto(const ast::Query& query, const Schema& target, const Environment& environment) {
  const auto* values = std::get_if<ast::Values>(&query.body);
  if (values != nullptr && query.with.empty() && query.order_by.empty() && !query.limit && !query.offset) {
    return BindValuesInto(*values, target, environment);
  }
  PlanPtr plan = BindQueryIn(query, environment);
  RequireColumnCount(plan->columns.size(), target);
  Expressions cells;
  for (const Column& column : plan->columns) {
    cells.push_back(CastForStore(MakeReference(column), target[cells.size()], environment.settings()));
  }
  return MakeProject(std::move(plan), std::move(cells), FieldNames(target));
}

using BindMethod = ExpressionPtr (ExpressionBinder::*)(const ast::Expression&) const;

ExpressionPtr BindAlone(BindMethod bind, std::string_view role, const ast::Expression& expression,
                        const std::vector<NamedColumns>& visible, const BindContext& context) {
  Names names;
  Columns columns;
  for (const NamedColumns& table : visible) {
    Append(names, NamesOfColumns(table.columns, table.qualifier));
    Append(columns, table.columns);
  }
  const Scope scope{.names = &names};
  const Environment environment = OutermostEnvironment(context);
  return RefuseCollatedUse((ExpressionBinder(environment, {.name = role, .scope = &scope}).*bind)(expression), columns);
}

}  // namespace

PlanPtr BindQuery(const ast::Query& query, const BindContext& context) {
  return RefuseCollatedUse(BindQueryIn(query, OutermostEnvironment(context)));
}

std::vector<ast::QualifiedName> ObjectsNamedIn(const ast::Query& query) {
  std::vector<ast::QualifiedName> names = sql::TablesNamedIn(query);
  for (const std::string& function : sql::FunctionsCalledIn(query)) {
    if (FindFunction(function) == nullptr && !IsBuiltIn(function)) names.push_back(ViewOfCall(function));
  }
  return names;
}

PlanPtr BindInternalQuery(std::string_view sql, const std::map<std::string, PlanPtr>& tables,
                          const Settings& settings) {
  const BindContext context{.settings = settings};
  Environment environment = OutermostEnvironment(context);
  environment.is_internal_query = true;
  for (const auto& [name, rows] : tables)
    environment.common_tables = std::make_shared<const CommonTable>(name, rows, environment.common_tables);
  try {
    return BindQueryIn(*sql::ParseQuery(sql), environment);
  } catch (const Error& error) {
    // A position in this text would mean nothing to the user.
    throw Error(error.code(), error.message());
  }
}

PlanPtr BindQueryInto(const ast::Query& query, const Schema& target, const BindContext& context) {
  return BindAt(query.position,
                [&] { return RefuseCollatedUse(BindInto(query, target, OutermostEnvironment(context))); });
}

ExpressionPtr BindExpression(const ast::Expression& expression, const std::vector<NamedColumns>& visible,
                             const BindContext& context) {
  return BindAlone(&ExpressionBinder::Bind, "this expression", expression, visible, context);
}

ExpressionPtr BindPredicate(const ast::Expression& expression, const std::vector<NamedColumns>& visible,
                            const BindContext& context) {
  return BindAlone(&ExpressionBinder::BindPredicate, "this condition", expression, visible, context);
}

}  // namespace mlv::plan
