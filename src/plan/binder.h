#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "plan/bind_context.h"
#include "plan/plan.h"
#include "sql/query.h"

// Turns syntax trees into typed plans. Errors carry a position in the parsed text; the caller locates it.
namespace mlv::plan {

/// The plan's columns have the names that Spark would give them; two may have the same.
PlanPtr BindQuery(const ast::Query& query, const BindContext& context);

/// The tables and views that a query names, and the views that would keep the functions it calls but does not find
/// built in.
std::vector<ast::QualifiedName> ObjectsNamedIn(const ast::Query& query);

/// Binds SQL that the program has written itself. It reads only `tables`, and may call internal functions.
PlanPtr BindOwnQuery(std::string_view sql, const std::map<std::string, PlanPtr>& tables, const Settings& settings);

/// As BindQuery for the rows of an INSERT, but converts them to `target` as a store does, column by column.
PlanPtr BindQueryInto(const ast::Query& query, const Schema& target, const BindContext& context);

/// Columns that a lone expression may name, and the parts that may qualify them.
struct NamedColumns {
  std::vector<std::string> qualifier;
  Columns columns;
};

/// For UPDATE, DELETE, MERGE and constraints. Subqueries are allowed; aggregates, windows and generators are not.
ExpressionPtr BindExpression(const ast::Expression& expression, const std::vector<NamedColumns>& visible,
                             const BindContext& context);
/// As BindExpression, and the result is BOOLEAN.
ExpressionPtr BindPredicate(const ast::Expression& expression, const std::vector<NamedColumns>& visible,
                            const BindContext& context);

}  // namespace mlv::plan
