#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "engine/sql_lists.h"
#include "plan/plan.h"

// Typed expressions as Spark SQL. This and base/text.h are the only places where values become such SQL.
namespace mlv::engine::spark {

std::string ColumnName(const plan::Column& column);
Texts ColumnNames(const plan::Columns& columns);
/// An expression of exactly this type.
std::string LiteralSql(const Value& value, const DataType& type);
std::string CastSql(const std::string& value, const DataType& type);

/// Fills in {0}, {1} and so on, and {*} for all arguments. Other braces stay.
std::string Fill(std::string_view form, const Texts& arguments);

/// Writes a plan's expressions as Spark SQL.
class ExpressionWriter {
 public:
  using SubqueryWriter = std::function<std::string(const plan::PlanPtr&)>;

  ExpressionWriter(int64_t clock_micros, bool is_ansi, SubqueryWriter write_subquery)
      : clock_micros_(clock_micros), is_ansi_(is_ansi), write_subquery_(std::move(write_subquery)) {}

  /// Writes a scalar expression. Aggregates and window calls go through aggregate_sql.h.
  std::string Write(const plan::ExpressionPtr& expression) const;
  Texts WriteAll(std::span<const plan::ExpressionPtr> expressions) const;
  /// Writes a WHERE or ON condition, in which NULL means the same as FALSE.
  std::string WriteCondition(const plan::ExpressionPtr& condition) const;

 private:
  std::string WriteCall(const plan::Expression& call) const;
  std::string WriteCast(const plan::Expression& cast) const;
  std::string WriteCase(const plan::Expression& choice) const;
  /// Writes a subquery, or NOT applied to one.
  std::string WriteSubquery(const plan::Expression& expression) const;

  int64_t clock_micros_;
  bool is_ansi_;
  SubqueryWriter write_subquery_;
};

}  // namespace mlv::engine::spark
