#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "duck/fwd.h"
#include "plan/plan.h"

namespace mlv::engine {

/// The name of a plan's column in DuckDB SQL. Users' names never appear there.
std::string ColumnName(plan::ColumnId column);

/// Writes expressions as DuckDB SQL that has exactly the type of duck::TypeName, and needs no parentheses around it.
class ExpressionWriter {
 public:
  /// Gives a SELECT with all the columns of a subquery's plan that are used.
  using SubqueryWriter = std::function<std::string(const plan::PlanPtr&)>;

  ExpressionWriter(duck::Database& database, int64_t clock_micros, SubqueryWriter write_subquery)
      : database_(database), clock_micros_(clock_micros), write_subquery_(std::move(write_subquery)) {}

  std::string Write(const plan::ExpressionPtr& expression);

  /// Writes a WHERE or ON condition over the rows of `inputs`. In such a condition, NULL means the same as FALSE.
  std::string WriteCondition(const plan::ExpressionPtr& condition, const std::vector<plan::PlanPtr>& inputs = {});

  /// Writes a lambda's body, with its parameters replaced by the SQL in `arguments`.
  std::string Apply(const plan::Expression& lambda, const std::vector<std::string>& arguments);

  /// Returns SQL to compare or sort in place of `value`, so that DuckDB's order is Spark's.
  std::string OrderKey(const std::string& value, const DataType& type);

  /// Returns the key for ORDER BY, PARTITION BY and equality: OrderKey, with floats and BINARY made computed values.
  std::string ComputedKey(const std::string& value, const DataType& type);

  /// Writes sort keys, such as "a ASC NULLS FIRST, b DESC NULLS LAST".
  std::string WriteOrder(std::span<const plan::ExpressionPtr> keys, std::span<const plan::SortOrder> order);

  /// A name that nothing else in the query has.
  std::string NewName(std::string_view prefix);

  duck::Database& database() const { return database_; }
  int64_t clock_micros() const { return clock_micros_; }

 private:
  std::string WriteScalarCall(const plan::Expression& call);
  std::string WriteCase(const plan::Expression& choice);
  /// Writes a scalar, EXISTS or IN subquery. IN gives NULL where standard SQL does, and callers adapt that to Spark.
  std::string WriteSubquery(const plan::Expression& expression, const plan::Subquery& subquery);
  /// The comparisons of the left side of IN with one row of its subquery.
  std::string WriteRowMatch(const plan::Expression& expression, const plan::Subquery& subquery);

  duck::Database& database_;
  int64_t clock_micros_;
  SubqueryWriter write_subquery_;
  std::map<plan::ColumnId, std::string> lambda_arguments_;
  int name_count_ = 0;
};

}  // namespace mlv::engine
