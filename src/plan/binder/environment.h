#pragma once

#include <memory>
#include <string>
#include <vector>

#include "plan/bind_context.h"
#include "plan/binder/inlined_views.h"
#include "plan/binder/scope.h"
#include "sql/query.h"

namespace mlv::plan {

class ExpressionBinder;
struct Clause;

/// A table from WITH, linked to those declared before it.
struct CommonTable {
  std::string name;
  /// Null within the parts of a recursive table that must not read it.
  PlanPtr plan;
  std::shared_ptr<const CommonTable> earlier;
};

/// The outermost SELECT of a materialized view's query, whose input the view's constraints may refer to.
struct OutermostSelect {
  const ast::Select* select = nullptr;
  /// The bound FROM clause. A view of files sets it before binding, in place of FROM. Otherwise the binder fills it in.
  BoundRelation input;
};

struct BoundSubquery {
  ast::Subquery written;
  const Scope* scope = nullptr;
  ExpressionPtr value;
};

/// Everything that binding a query needs besides its own FROM clause, such as common tables and enclosing scopes.
struct Environment {
  const BindContext* context = nullptr;
  /// Binds a subquery. Expressions and queries contain each other, and this pointer avoids a cycle of binders.
  PlanPtr (*bind_query)(const ast::Query&, const Environment&) = nullptr;
  /// Binds a call of a user-defined function, through a pointer for the same reason. Null in a built-in's definition.
  ExpressionPtr (*try_bind_user_function)(const ast::Call&, const ExpressionBinder&) = nullptr;
  std::shared_ptr<const CommonTable> common_tables;
  const Scope* outer = nullptr;
  /// The nearest enclosing clause that may have aggregates. If it is HAVING, it computes any aggregate of this query
  /// that reads only its rows.
  const Clause* aggregating_clause = nullptr;
  /// Collects the subqueries of the current SELECT, which default column names and GROUP BY need.
  std::vector<BoundSubquery>* subqueries = nullptr;
  int view_depth = 0;
  /// Whether a built-in function's definition is being bound. A definition may call internal functions.
  bool is_definition = false;
  /// Whether LakeViews wrote the query itself. Such a query may also call internal functions.
  bool is_internal_query = false;
  OutermostSelect* outermost = nullptr;
  /// The WHERE and ON conditions that will later filter the rows of the FROM clause being bound. Any may be null.
  std::vector<ast::ExpressionPtr> filters;
  std::shared_ptr<InlinedViews> views = std::make_shared<InlinedViews>();

  const Settings& settings() const { return context->settings; }

  Environment Within(const Scope* scope) const {
    Environment inner = *this;
    inner.outer = scope;
    return inner;
  }

  /// Returns the environment for the body of a plain view or function, which sees nothing of the query that uses it.
  Environment WithinView(const BindContext& own) const {
    return {.context = &own,
            .bind_query = bind_query,
            .try_bind_user_function = try_bind_user_function,
            .view_depth = view_depth + 1,
            .views = views};
  }
};

/// Returns the catalog, settings and default schema for the body of a plain view or function that `outer` uses.
BindContext ContextWithin(const InlineView& view, const Environment& outer);

}  // namespace mlv::plan
