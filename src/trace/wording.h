#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "plan/plan.h"

namespace mlv::trace {

/// Spells the expressions of one query closely enough for people to find them in its text.
class Wording {
 public:
  explicit Wording(const plan::PlanPtr& query);

  std::string Of(const plan::ExpressionPtr& value) const;
  /// "the filter total > 0". One on a row's rank is called a deduplication.
  std::string OfFilter(const plan::ExpressionPtr& condition) const;

 private:
  std::string OfCall(std::string_view name, const plan::Expressions& arguments) const;

  std::map<plan::ColumnId, std::string> names_;
  std::set<plan::ColumnId> ranks_;
};

/// "silver.orders, silver.people".
std::string NamesOfTables(const std::vector<plan::TablePtr>& tables);

}  // namespace mlv::trace
