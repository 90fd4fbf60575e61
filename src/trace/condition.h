#pragma once

#include <string>

#include "lake/object_name.h"
#include "plan/plan.h"
#include "sql/query.h"

namespace mlv::trace {

/// The text of a `--where` option. Errors are located in it.
class Condition {
 public:
  explicit Condition(std::string text);

  /// The name of the table may qualify its columns. Its subqueries read the catalog.
  plan::ExpressionPtr Bind(const lake::ObjectName& table, const plan::Columns& columns, plan::Catalog& catalog) const;
  plan::PlanPtr Filter(const lake::ObjectName& table, const plan::PlanPtr& rows, plan::Catalog& catalog) const {
    return plan::MakeFilter(rows, Bind(table, rows->columns, catalog));
  }

 private:
  std::string text_;
  ast::ExpressionPtr syntax_;
};

}  // namespace mlv::trace
