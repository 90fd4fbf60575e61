#pragma once

#include "lake/definition.h"
#include "lake/fwd.h"
#include "view/view_rules.h"

namespace mlv::view {

/// Binds a view's constraints, and extends its plan by the columns that they need and it does not select.
class RuleBinder {
 public:
  /// `query` has the view's columns as they are stored. Tables are read through `context`.
  RuleBinder(lake::Catalog& catalog, lake::ObjectName view, plan::ViewQuery query, plan::BindContext context);

  /// Binds one constraint. `rule` is its parsed text, and `position` its index in the definition.
  void Add(size_t position, const lake::Constraint& constraint, const ast::Rule& rule);
  /// Returns the bound rules. Call it once, after the last Add.
  BoundRules Finish();

  const plan::PlanPtr& plan() const { return plan_; }

 private:
  plan::Columns RequireKey(const std::vector<ast::Identifier>& names) const;
  ForeignKey BindForeignKey(const ast::ForeignKeyRule& rule) const;
  plan::BoundCheck BindCheck(const ast::CheckRule& rule);
  plan::ExpressionPtr OverPlan(const plan::ExpressionPtr& expression);
  /// Returns the qualified name of a column of the FROM clause, such as "a.AddressID". Empty for any other column.
  std::string InputName(plan::ColumnId column) const;

  lake::Catalog* catalog_;
  lake::ObjectName view_;
  plan::PlanPtr plan_;
  plan::Columns columns_;
  plan::Names inputs_;
  plan::BindContext context_;
  BoundRules rules_;
};

/// Binds `SELECT * FROM table`.
plan::PlanPtr BindWholeTable(const ast::QualifiedName& table, const plan::BindContext& context);

/// Returns all rows of a foreign key's parent, or null if the parent is the view itself.
plan::PlanPtr BindParent(lake::Catalog& catalog, const lake::ObjectName& view, const ast::QualifiedName& parent,
                         const plan::BindContext& context);

}  // namespace mlv::view
