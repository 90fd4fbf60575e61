#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "plan/plan.h"

namespace mlv::trace {

/// Writes the expressions of one query as text, closely enough for people to find them in its SQL.
class Wording {
 public:
  explicit Wording(const plan::PlanPtr& query);

  std::string Of(const plan::ExpressionPtr& value) const;
  /// Describes a filter, as in "the filter total > 0". A filter on a row's rank is called a deduplication.
  std::string OfFilter(const plan::ExpressionPtr& condition) const;

 private:
  std::string OfCall(std::string_view name, const plan::Expressions& arguments) const;

  std::map<plan::ColumnId, std::string> names_;
  std::set<plan::ColumnId> ranks_;
};

/// Lists the tables' names, as in "silver.orders, silver.people".
std::string NamesOfTables(const std::vector<plan::TablePtr>& tables);

}  // namespace mlv::trace
