#pragma once

#include <string>
#include <variant>
#include <vector>

#include "engine/engine.h"
#include "plan/view_query.h"
#include "sql/statement.h"

// A view's constraints, bound to the columns of its plan. Each refers to its constraint by position in the definition.
namespace mlv::view {

/// A UNIQUE or PRIMARY KEY rule: no two rows have the same key, unless part of it is NULL.
struct UniqueKey {
  plan::Columns columns;
};

/// A FOREIGN KEY rule: each key is one of the parent's, unless part of it is NULL.
struct ForeignKey {
  plan::Columns columns;
  /// The parent's name as messages show it.
  std::string parent_name;
  /// The parent's keys. Null if the view is its own parent, and then `own_columns` are the columns referred to.
  plan::PlanPtr parent;
  plan::Columns own_columns;
};

struct ViewRule {
  size_t constraint = 0;
  std::variant<UniqueKey, ForeignKey, plan::BoundCheck, ast::DropLimitRule> test;
};

struct BoundRules {
  /// The checks on each row, and the position of each one's constraint.
  std::vector<engine::RowCheck> checks;
  std::vector<size_t> check_constraints;
  /// The columns that the view's joins compare, under names such as "s.CountryRegionCode".
  plan::Columns join_keys;
  /// The rules on the whole view.
  std::vector<ViewRule> on_view;

  bool HasCheckThat(MismatchAction action) const;
  /// Returns a condition, never NULL, that no check drops the row.
  plan::ExpressionPtr IsKept() const;
  /// Whether a rule on the whole view can change its verdict as time passes.
  bool ViewRulesReadClock() const;
};

}  // namespace mlv::view
