#pragma once

#include <functional>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "plan/binder/computed_columns.h"
#include "plan/binder/environment.h"
#include "sql/query.h"

namespace mlv::plan {

/// The one call of `window` or `session_window` that a SELECT may have, which becomes a column of its input.
struct TimeWindow {
  /// The scope in which the call's arguments are bound.
  const Scope* scope = nullptr;
  /// The bound call, or null until the binder has met one.
  ExpressionPtr value;
  /// The column that holds each row's window. It is named after the function.
  Column column;
};

/// Marks the clauses for which the binder has special rules.
enum class ClauseKind : uint8_t { kOther, kWhere, kHaving };

/// The clause in which an expression stands. It decides which names and which kinds of function the expression may use.
struct Clause {
  /// The clause's name for messages, such as "WHERE".
  std::string_view name;
  ClauseKind kind = ClauseKind::kOther;
  const Scope* scope = nullptr;
  /// The scope inside an aggregate or window function, where columns hide aliases.
  const Scope* input_scope = nullptr;
  /// These collect the aggregate and the window calls, which become column references. Null forbids that kind of call.
  ComputedColumns* aggregates = nullptr;
  ComputedColumns* windows = nullptr;
  const std::vector<ast::NamedWindow>* named_windows = nullptr;
  TimeWindow* time_window = nullptr;
  /// If set, returns the key of GROUP BY that an expression repeats, or null. Aliases do not apply within such a key.
  std::function<ExpressionPtr(const ast::Expression&)> find_key;
  /// If set, records where each column reference was written, so that later errors can point at it.
  std::map<ExpressionPtr, Position>* positions = nullptr;
};

/// Binds the expressions of one clause: it resolves their names, types them and inserts casts.
class ExpressionBinder {
 public:
  ExpressionBinder(const Environment& environment, Clause clause)
      : environment_(environment), clause_(std::move(clause)) {}

  ExpressionPtr Bind(const ast::Expression& expression) const;
  Expressions BindAll(const std::vector<ast::ExpressionPtr>& expressions) const;
  ExpressionPtr BindPredicate(const ast::Expression& expression) const;

  const Environment& environment() const { return environment_; }
  const Settings& settings() const { return environment_.settings(); }
  const Clause& clause() const { return clause_; }

  ExpressionBinder InScope(const Scope* scope) const {
    Clause inner = clause_;
    inner.scope = scope;
    inner.find_key = nullptr;
    return {environment_, inner};
  }

  /// Records that a column reference was written at `position`, and returns the copy under which Clause::positions has
  /// it. Any other expression is returned unchanged.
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

/// Whether this name in lower case, such as current_date, calls a function where no column has it.
bool IsCallWithoutParentheses(const std::string& name);

/// Binds `operand.name`, which is a struct's field, that field of each struct in an array, or a map's value.
ExpressionPtr BindField(ExpressionPtr operand, const std::string& name, const Settings& settings);

/// Returns the expression, or throws kLimitExceeded if it has too many nodes. Aliases and functions such as nullif
/// repeat an expression, so a short text can stand for an enormous tree.
ExpressionPtr RequireBoundedSize(ExpressionPtr expression);

/// Throws unless the values of `type` can be compared, as `use` ("ORDER BY") needs.
void RequireOrdered(const DataType& type, std::string_view use);

/// Casts the plan's columns to `types`, by position.
PlanPtr CoerceColumns(PlanPtr input, const std::vector<DataType>& types, const Settings& settings);

}  // namespace mlv::plan
