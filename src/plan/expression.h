#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/cast.h"
#include "base/data_type.h"
#include "base/value.h"
#include "plan/settings.h"

// Typed expressions. Every coercion is an explicit Cast, so no engine has to infer a type.
namespace mlv::plan {

struct Expression;
struct FunctionForm;
struct FunctionSpec;
struct Plan;
using ExpressionPtr = std::shared_ptr<const Expression>;
using Expressions = std::vector<ExpressionPtr>;
using PlanPtr = std::shared_ptr<const Plan>;

using ColumnId = uint64_t;

/// Expressions refer to a column by its id, never by name or position, so rewrites cannot confuse two columns.
struct Column {
  ColumnId id = 0;
  std::string name;
  DataType type;
};
using Columns = std::vector<Column>;

/// Creates a column with an id that no other column in this process has.
Column NewColumn(std::string name, DataType type);

struct Literal {
  Value value;
};

/// A column of the node's input, of an enclosing query, or a lambda's parameter.
struct ColumnReference {
  ColumnId id = 0;
};

struct Cast {
  CastMode mode = CastMode::kLegacy;
  std::string time_zone;
  bool operator==(const Cast&) const = default;
};

/// A scalar function or operator. A call carries its settings because an inlined view may have other ones.
struct Call {
  const FunctionSpec* function = nullptr;
  const FunctionForm* form = nullptr;
  Settings settings;
  bool operator==(const Call&) const = default;
};

/// A CASE expression. Its children are conditions and results in turn, then the ELSE result.
struct Case {};

/// Reads the field at `index` from its only child, which is a struct.
struct FieldAccess {
  size_t index = 0;
};

/// An argument of a higher-order function. Its child is the body, whose type it has.
struct Lambda {
  Columns parameters;
};

enum class SubqueryKind : uint8_t { kScalar, kExists, kIn };

/// A subquery used as a value. For IN, its children are the operands on the left, and otherwise it has none.
struct Subquery {
  SubqueryKind kind = SubqueryKind::kScalar;
  PlanPtr plan;
};

struct SortOrder {
  bool descending = false;
  bool nulls_first = true;
  bool operator==(const SortOrder&) const = default;
};

/// A call of an aggregate or window function. Its children are the arguments, then a key for each of `order`, then the
/// FILTER condition if there is one.
struct AggregateCall {
  Call call;
  size_t argument_count = 0;
  bool distinct = false;
  bool ignore_nulls = false;
  std::vector<SortOrder> order;  // WITHIN GROUP
  bool has_filter = false;
  bool operator==(const AggregateCall&) const = default;
};

struct FrameBound {
  /// The distance from the current row, in rows or for RANGE in the key's values. Negative is before, NULL is
  /// unbounded.
  Value offset;
  bool operator==(const FrameBound&) const = default;
};

struct WindowFrame {
  bool is_range = false;
  DataType offset_type = TypeId::kLong;
  FrameBound start;
  FrameBound end;
  bool operator==(const WindowFrame&) const = default;
};

/// A call with OVER. Its children are the AggregateCall, the partition keys, then a key for each of `order`.
struct WindowCall {
  size_t partition_count = 0;
  std::vector<SortOrder> order;
  std::optional<WindowFrame> frame;
  bool operator==(const WindowCall&) const = default;
};

/// One immutable node of a typed expression. The kind of `node` says what its children mean.
struct Expression {
  using Node = std::variant<Literal, ColumnReference, Cast, Call, Case, FieldAccess, Lambda, Subquery, AggregateCall,
                            WindowCall>;
  Node node;
  DataType type;
  Expressions children;

  template <typename Kind>
  const Kind* As() const {
    return std::get_if<Kind>(&node);
  }
};

ExpressionPtr MakeExpression(Expression::Node node, DataType type, Expressions children = {});
ExpressionPtr MakeLiteral(Value value, DataType type);
ExpressionPtr MakeNull(DataType type);
ExpressionPtr MakeBoolean(bool value);
ExpressionPtr MakeInt(int value);
ExpressionPtr MakeString(std::string text);
ExpressionPtr MakeReference(const Column& column);
Expressions MakeReferences(const Columns& columns);
/// Builds `CASE WHEN condition THEN result ELSE otherwise END`. The two results must have the same type.
ExpressionPtr MakeIf(ExpressionPtr condition, ExpressionPtr result, ExpressionPtr otherwise);
/// Builds `condition IS NOT TRUE`, which is TRUE where the condition is FALSE or NULL.
ExpressionPtr MakeIsNotTrue(ExpressionPtr condition);
ExpressionPtr MakeFieldAccess(ExpressionPtr operand, size_t index);

/// Whether the expression calls the scalar function with this name.
bool IsCallOf(const Expression& expression, std::string_view name);

/// Whether the expression is `x IN (subquery)`.
bool IsInSubquery(const Expression& expression);

/// The terms that a predicate joins with AND.
Expressions SplitConjunction(const ExpressionPtr& predicate);

std::vector<DataType> TypesOf(const Expressions& expressions);

/// Whether two expressions always have the same value because they are built alike.
bool AreEquivalent(const ExpressionPtr& left, const ExpressionPtr& right);

/// Whether the expression or any below it passes `test`. It does not look into the plans of subqueries.
bool AnyOf(const ExpressionPtr& expression, const std::function<bool(const Expression&)>& test);

/// Rebuilds an expression from the top. Where `replace` returns null, it goes on to the children.
ExpressionPtr Rewrite(const ExpressionPtr& expression,
                      const std::function<ExpressionPtr(const ExpressionPtr&)>& replace);

}  // namespace mlv::plan
