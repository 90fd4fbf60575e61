#pragma once

#include <string>

#include "lake/object_name.h"
#include "plan/catalog.h"
#include "plan/plan.h"
#include "sql/query.h"

namespace mlv::trace {

/// The parsed condition of a `--where` option. Its errors point into the option's text.
class Condition {
 public:
  explicit Condition(std::string text);

  /// Binds the condition to `columns`, which the name of `table` may qualify. Subqueries read `catalog`.
  plan::ExpressionPtr Bind(const lake::ObjectName& table, const plan::Columns& columns, plan::Catalog& catalog) const;
  plan::PlanPtr Filter(const lake::ObjectName& table, const plan::PlanPtr& rows, plan::Catalog& catalog) const {
    return plan::MakeFilter(rows, Bind(table, rows->columns, catalog));
  }

 private:
  std::string text_;
  ast::ExpressionPtr syntax_;
};

}  // namespace mlv::trace
