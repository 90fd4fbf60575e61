#pragma once

#include <string>
#include <vector>

#include "plan/binder.h"
#include "plan/binder/scope.h"

// Binds the query of a materialized view, and the checks that go with it.
namespace mlv::plan {

struct ViewQuery {
  PlanPtr plan;
  /// The names that the FROM clause of the outermost SELECT offers. Their values refer to columns within `plan`.
  Names inputs;
};

/// Binds a view's query. If `files` is given, the query is a SELECT without FROM that reads that table, and `*` leaves
/// out the table's last column.
ViewQuery BindViewQuery(const ast::Query& query, const BindContext& context, const TablePtr& files = nullptr);

struct BoundCheck {
  /// The condition, over the view's columns and inputs. If it has `aggregates`, it reads their columns in `results`.
  ExpressionPtr condition;
  Expressions aggregates;
  Columns results;
};

/// Binds a CHECK constraint. A name in it means one of the view's `columns`, or else one of its `inputs`.
BoundCheck BindCheck(const ast::Expression& check, const Columns& columns, const Names& inputs,
                     const BindContext& context);

}  // namespace mlv::plan
