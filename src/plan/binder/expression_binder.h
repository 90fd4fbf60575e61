#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "plan/binder/computed_columns.h"
#include "plan/binder/environment.h"
#include "sql/query.h"

namespace mlv::plan {

/// The one call of `window` or `session_window` that a SELECT may have, which becomes a column of its input.
struct TimeWindow {
  /// That of the call's arguments.
  const Scope* scope = nullptr;
  /// What the function gives, or null while no call has been met.
  ExpressionPtr value;
  /// It has the function's name.
  Column column;
};

/// Where an expression stands, which decides what it may name and hold.
struct Clause {
  /// For messages: "WHERE".
  std::string_view name;
  const Scope* scope = nullptr;
  /// The scope inside an aggregate or window function, where columns hide aliases.
  const Scope* input_scope = nullptr;
  /// These collect the calls of each kind, which become column references. Null where that kind is not allowed.
  ComputedColumns* aggregates = nullptr;
  ComputedColumns* windows = nullptr;
  const std::vector<ast::NamedWindow>* named_windows = nullptr;
  TimeWindow* time_window = nullptr;
  /// Learns where each column reference was written, for later errors.
  std::map<ExpressionPtr, Position>* positions = nullptr;
};

class ExpressionBinder {
 public:
  ExpressionBinder(const Environment& environment, Clause clause) : environment_(environment), clause_(clause) {}

  ExpressionPtr Bind(const ast::Expression& expression) const;
  Expressions BindAll(const std::vector<ast::ExpressionPtr>& expressions) const;
  ExpressionPtr BindPredicate(const ast::Expression& expression) const;

  const Environment& environment() const { return environment_; }
  const Settings& settings() const { return environment_.settings(); }
  const Clause& clause() const { return clause_; }

  ExpressionBinder InScope(const Scope* scope) const {
    Clause inner = clause_;
    inner.scope = scope;
    return {environment_, inner};
  }

  /// A copy of a column reference that remembers `position`; any other expression as it is.
  ExpressionPtr Mention(const ExpressionPtr& value, Position position) const;

 private:
  ExpressionPtr BindName(const ast::ColumnReference& reference, Position position) const;
  ExpressionPtr BindVariable(std::span<const std::string> parts) const;
  ExpressionPtr BindCast(const ast::Cast& cast) const;
  ExpressionPtr BindCase(const ast::Case& choice) const;
  ExpressionPtr BindSubscript(const ast::Subscript& subscript) const;
  ExpressionPtr BindSubquery(const ast::Subquery& subquery) const;
  ExpressionPtr BindNewSubquery(const ast::Subquery& subquery) const;
  ExpressionPtr BindTimestamp(const ast::TimestampLiteral& literal) const;

  const Environment& environment_;
  Clause clause_;
};

/// `operand.name`: a struct's field, that field of each struct in an array, or a map's value.
ExpressionPtr BindField(ExpressionPtr operand, const std::string& name, const Settings& settings);

/// Aliases and functions such as nullif repeat an expression, so a short text can stand for an enormous tree.
ExpressionPtr RequireModestSize(ExpressionPtr expression);

/// Throws unless the values of `type` can be compared, as `use` ("ORDER BY") needs.
void RequireOrdered(const DataType& type, std::string_view use);

/// The same rows, cast to `types`.
PlanPtr CoerceColumns(PlanPtr input, const std::vector<DataType>& types, const Settings& settings);

}  // namespace mlv::plan
