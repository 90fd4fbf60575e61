#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/data_type.h"
#include "base/error.h"
#include "base/value.h"

// The syntax tree of expressions. Trees are immutable; an absent child is a null pointer.
namespace mlv::ast {

struct Expression;
struct Query;
using ExpressionPtr = std::shared_ptr<const Expression>;
using QueryPtr = std::shared_ptr<const Query>;

/// A name as written, without its backticks.
struct Identifier {
  std::string name;
  Position position;
};

/// Names joined by dots.
struct QualifiedName {
  std::vector<std::string> parts;
  Position position;
};

/// One key and value of TBLPROPERTIES, without any quotes. The keys of one list are distinct.
struct Property {
  std::string key;
  std::string value;
  Position position;
};

/// NULL, a boolean, number, string, binary, date or interval, with Spark's type. A minus sign before a number is part
/// of it.
struct Literal {
  Value value;
  DataType type;
};

/// `TIMESTAMP '...'`, whose value depends on the session's time zone.
struct TimestampLiteral {
  std::string text;
  TypeId type = TypeId::kTimestamp;
};

/// `a`, `t.a` or `t.a.field`. The binder decides which part is the column. A function without parentheses, such as
/// `current_date`, is also parsed as a ColumnReference, since a column may have that name. So is a parameter marker,
/// with a single part such as `:name`, or `?1` for the first question mark.
struct ColumnReference {
  std::vector<std::string> parts;
};

/// `*`, `t.*` or `* EXCEPT (a, b)`, in a select list or among a function's arguments.
struct Star {
  std::vector<std::string> qualifier;
  std::vector<QualifiedName> except;
  /// Pipe syntax sets these two. For `|> SET`, `replacement` is an Alias that replaces the column of the same name. For
  /// `|> AGGREGATE ... GROUP BY 2`, `only` is the position, from 1, of the one column that the star stands for.
  ExpressionPtr replacement;
  std::optional<int64_t> only;
};

struct SortItem {
  ExpressionPtr expression;
  bool descending = false;
  bool nulls_first = true;  // Spark's default is filled in: first when ascending, last when descending.
};

enum class FrameEdge { kUnboundedPreceding, kPreceding, kCurrentRow, kFollowing, kUnboundedFollowing };

struct FrameBound {
  FrameEdge edge = FrameEdge::kCurrentRow;
  ExpressionPtr offset;  // Null unless `edge` is kPreceding or kFollowing.
};

struct WindowFrame {
  bool is_range = false;
  FrameBound start;
  FrameBound end;
};

struct WindowSpecification {
  std::optional<Identifier> name;  // `OVER w`; the other fields are then empty.
  std::vector<ExpressionPtr> partition_by;
  std::vector<SortItem> order_by;
  std::optional<WindowFrame> frame;
};

/// A function, or an operator or special form as the function that Spark makes of it:
///
///     a + b, likewise - * / % div & | ^ << >> >>> = <=> < <= > >=    the operator itself is the name; == is =
///     -a, +a, ~a                  negative(a), positive(a), ~(a)
///     a AND b AND c, OR, NOT      and(a, b, c), or(...), not(a)
///     a <> b, a NOT LIKE b, ...   not(...) around the positive form
///     a || b                      concat(a, b)
///     IS [NOT] NULL or UNKNOWN    isnull(a), isnotnull(a)
///     IS TRUE, IS FALSE           <=>(a, true), <=>(a, false)
///     IS NOT DISTINCT FROM        <=>(a, b)
///     a IN (x, y), BETWEEN        in(a, x, y), between(a, low, high)
///     LIKE, ILIKE, RLIKE, REGEXP  like(a, pattern[, escape]), ilike(...), rlike(a, pattern); ANY and ALL are or, and
///     a:b[0]                      :(a, '$.b[0]')
///     (a, b)                      struct(a, b)
///     EXTRACT(unit FROM a)        extract('unit', a)
///     timestampadd(DAY, n, t)     the unit as a string; dateadd, date_add, datediff, date_diff and timediff with a
///                                 unit are timestampadd and timestampdiff
///     TRIM(LEADING x FROM a)      ltrim(x, a); likewise trim and rtrim
///     SUBSTRING, POSITION, OVERLAY with keywords   the same names, with arguments in the order written
struct Call {
  std::string name;  // In lower case.
  std::vector<ExpressionPtr> arguments;
  bool distinct = false;
  std::optional<bool> ignore_nulls;
  std::vector<SortItem> within_group;
  ExpressionPtr filter;
  std::optional<WindowSpecification> over;
  /// The names of the last arguments, which are written as `name => value`.
  std::vector<Identifier> argument_names;
};

/// `x AS name`, in a select list, in `struct(...)` or `(a AS x, b)`, and in PIVOT. `AS (a, b)` names a generator's
/// columns.
struct Alias {
  ExpressionPtr operand;
  std::vector<Identifier> names;
};

/// CAST, TRY_CAST or `::`.
struct Cast {
  ExpressionPtr operand;
  DataType type;
  bool is_try = false;
};

struct When {
  ExpressionPtr condition;
  ExpressionPtr result;
};

struct Case {
  ExpressionPtr operand;
  std::vector<When> branches;
  ExpressionPtr otherwise;
};

/// `operand[index]`.
struct Subscript {
  ExpressionPtr operand;
  ExpressionPtr index;
};

/// `operand.field`, where the operand is not a plain name.
struct FieldAccess {
  ExpressionPtr operand;
  Identifier field;
};

struct Lambda {
  std::vector<Identifier> parameters;
  ExpressionPtr body;
};

enum class SubqueryKind { kScalar, kExists, kIn };

struct Subquery {
  SubqueryKind kind = SubqueryKind::kScalar;
  QueryPtr query;
  std::vector<ExpressionPtr> operands;  // The left side of IN: several for `(a, b) IN (SELECT ...)`.
  /// The subquery's tokens, joined by spaces, by which the binder matches a GROUP BY key with an item of the select
  /// list. Empty if the subquery is too long to compare, or has a question mark.
  std::string spelling;
};

struct Expression {
  std::variant<Literal, TimestampLiteral, ColumnReference, Star, Call, Alias, Cast, Case, Subscript, FieldAccess,
               Lambda, Subquery>
      node;
  Position position;  // Covers the whole text of the expression.
};

}  // namespace mlv::ast
