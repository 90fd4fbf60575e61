#pragma once

#include <string>

#include "plan/plan.h"
#include "sql/query.h"

namespace mlv::trace {

/// The text of a `--where` option. Errors are located in it.
class Condition {
 public:
  explicit Condition(std::string text);

  /// Its subqueries read the catalog.
  plan::ExpressionPtr Bind(const plan::Columns& columns, plan::Catalog& catalog) const;
  plan::PlanPtr Filter(const plan::PlanPtr& rows, plan::Catalog& catalog) const {
    return plan::MakeFilter(rows, Bind(rows->columns, catalog));
  }

 private:
  std::string text_;
  ast::ExpressionPtr syntax_;
};

}  // namespace mlv::trace
