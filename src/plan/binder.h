#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "plan/bind_context.h"
#include "plan/plan.h"
#include "sql/query.h"

// The binder turns syntax trees into typed plans. Its errors carry an offset into the parsed text, and the caller turns
// that into a line and column with Error::Locate.
namespace mlv::plan {

/// Binds a query. The plan's columns have the names that Spark would give them, so two may have the same name.
PlanPtr BindQuery(const ast::Query& query, const BindContext& context);

/// Returns the tables and views that a query names. For each function that it calls and that is not built in, the
/// result also has the plain view in which that function would be stored.
std::vector<ast::QualifiedName> ObjectsNamedIn(const ast::Query& query);

/// Binds SQL that the program has written itself. It reads only `tables`, and may call internal functions.
PlanPtr BindInternalQuery(std::string_view sql, const std::map<std::string, PlanPtr>& tables, const Settings& settings);

/// Binds the query of an INSERT, and converts its columns by position to those of `target`, as CastForStore does.
PlanPtr BindQueryInto(const ast::Query& query, const Schema& target, const BindContext& context);

/// Columns that an expression outside a query may refer to, and the name by which it may qualify them.
struct NamedColumns {
  std::vector<std::string> qualifier;
  Columns columns;
};

/// Binds an expression of UPDATE, DELETE, MERGE or a constraint. It may have subqueries, but no aggregates, window
/// functions or generators.
ExpressionPtr BindExpression(const ast::Expression& expression, const std::vector<NamedColumns>& visible,
                             const BindContext& context);
/// Binds like BindExpression, and requires the result to be BOOLEAN.
ExpressionPtr BindPredicate(const ast::Expression& expression, const std::vector<NamedColumns>& visible,
                            const BindContext& context);

}  // namespace mlv::plan
