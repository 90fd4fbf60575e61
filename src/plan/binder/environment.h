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
  PlanPtr plan;
  std::shared_ptr<const CommonTable> earlier;
};

/// The SELECT that gives a materialized view's rows.
struct OutermostSelect {
  const ast::Select* select = nullptr;
  /// Stands for its FROM clause if it has none, and otherwise receives that clause.
  BoundRelation input;
};

struct BoundSubquery {
  ast::Subquery written;
  const Scope* scope = nullptr;
  ExpressionPtr value;
};

/// What a query can see besides its own FROM clause.
struct Environment {
  const BindContext* context = nullptr;
  /// Binds a subquery. Expressions and queries hold each other, and this way their binders depend only one way.
  PlanPtr (*bind_query)(const ast::Query&, const Environment&) = nullptr;
  /// Likewise for a call of a function in SQL. Null within the definition of a built-in one.
  ExpressionPtr (*try_bind_own_function)(const ast::Call&, const ExpressionBinder&) = nullptr;
  std::shared_ptr<const CommonTable> common_tables;
  const Scope* outer = nullptr;
  /// The nearest clause around this query that may have aggregates. One that reads only its rows is computed there.
  const Clause* aggregating_clause = nullptr;
  /// Learns the subqueries of a SELECT, for their default names and for GROUP BY.
  std::vector<BoundSubquery>* subqueries = nullptr;
  int view_depth = 0;
  /// Binding a function's definition, which may call internal functions.
  bool is_definition = false;
  /// Binding a query that LakeViews wrote itself, which may call them too.
  bool is_own_query = false;
  OutermostSelect* outermost = nullptr;
  /// The conditions that the rows of the FROM clause being bound must pass later. Any may be null.
  std::vector<ast::ExpressionPtr> filters;
  std::shared_ptr<InlinedViews> views = std::make_shared<InlinedViews>();

  const Settings& settings() const { return context->settings; }

  Environment Within(const Scope* scope) const {
    Environment inner = *this;
    inner.outer = scope;
    return inner;
  }

  /// Within a plain view or a function, which sees nothing of the query that uses it.
  Environment WithinView(const BindContext& own) const {
    return {.context = &own,
            .bind_query = bind_query,
            .try_bind_own_function = try_bind_own_function,
            .view_depth = view_depth + 1,
            .views = views};
  }
};

/// The names and settings within a plain view or a function that `outer` uses.
BindContext ContextWithin(const InlineView& view, const Environment& outer);

}  // namespace mlv::plan
