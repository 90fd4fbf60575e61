#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sql/expression.h"

// The syntax tree of queries. Hints, and DISTRIBUTE BY, which changes no row, are left out.
namespace mlv::ast {

struct Relation;
using RelationPtr = std::shared_ptr<const Relation>;

/// `STREAM` before a table or files, with which a flow reads each row once.
enum class Streaming : uint8_t { kNo, kYes, kSkippingChanges };

struct TableReference {
  QualifiedName name;
  ExpressionPtr version;    // VERSION AS OF
  ExpressionPtr timestamp;  // TIMESTAMP AS OF
  Streaming streaming = Streaming::kNo;
};

/// `read_files(...)`, `cloud_files(...)` or ``csv.`path` ``. The last two come as the first, with their own defaults.
struct FileRead {
  std::string path;
  /// The keys are in lower case, and have no prefix `cloudFiles.`.
  std::map<std::string, std::string> options;
  bool is_stream = false;

  bool operator==(const FileRead&) const = default;
};

/// A query in FROM; `VALUES ...` there is one too.
struct DerivedTable {
  QueryPtr query;
  bool lateral = false;
  /// For a step of pipe syntax, whose query is a SELECT: the tables in that SELECT's FROM can still be named after it.
  bool keeps_tables = false;
};

/// `range(10)` or `explode(...)` in FROM.
struct TableFunction {
  ExpressionPtr call;
  bool lateral = false;
};

struct AliasedRelation {
  RelationPtr input;
  Identifier alias;
  std::vector<Identifier> columns;
};

/// A comma and CROSS JOIN are kInner.
enum class JoinKind { kInner, kLeft, kRight, kFull, kSemi, kAnti };

struct Join {
  JoinKind kind = JoinKind::kInner;
  RelationPtr left;
  RelationPtr right;
  ExpressionPtr on;
  std::vector<Identifier> using_columns;
  bool natural = false;
};

struct LateralView {
  RelationPtr input;
  ExpressionPtr call;
  bool outer = false;
  std::optional<Identifier> alias;
  std::vector<Identifier> columns;
};

struct Pivot {
  RelationPtr input;
  std::vector<ExpressionPtr> aggregates;  // Each may be an Alias.
  std::vector<ExpressionPtr> columns;
  std::vector<ExpressionPtr> values;  // Each may be an Alias; a call of struct for several columns.
};

struct UnpivotGroup {
  std::vector<ExpressionPtr> columns;
  std::optional<Identifier> alias;
};

struct Unpivot {
  RelationPtr input;
  bool include_nulls = false;
  std::vector<Identifier> value_columns;
  Identifier name_column;
  std::vector<UnpivotGroup> groups;
};

struct Relation {
  std::variant<TableReference, FileRead, DerivedTable, TableFunction, AliasedRelation, Join, LateralView, Pivot,
               Unpivot>
      node;
  Position position;
};

struct GroupBy {
  bool all = false;
  /// Every grouping expression as written, repeats included.
  std::vector<ExpressionPtr> keys;
  /// ROLLUP, CUBE and GROUPING SETS multiplied out, as indexes into `keys`. Empty for a plain GROUP BY.
  std::vector<std::vector<size_t>> sets;
};

struct NamedWindow {
  Identifier name;
  WindowSpecification specification;
};

/// `TABLE t` is `SELECT * FROM t`.
struct Select {
  bool distinct = false;
  std::vector<ExpressionPtr> items;
  RelationPtr from;
  ExpressionPtr where;
  std::optional<GroupBy> group_by;
  ExpressionPtr having;
  std::vector<NamedWindow> windows;
  ExpressionPtr qualify;
};

struct Values {
  std::vector<std::vector<ExpressionPtr>> rows;
};

enum class SetOperator { kUnion, kIntersect, kExcept };

/// A chain of one operator, applied from the left, is one node with two or more inputs.
struct SetOperation {
  SetOperator kind = SetOperator::kUnion;
  bool all = false;
  std::vector<QueryPtr> inputs;
};

struct CommonTable {
  Identifier name;
  std::vector<Identifier> columns;
  QueryPtr query;
};

/// In syntax that the parser refuses. Only a view on Spark can have one.
struct UnreadQuery {
  std::shared_ptr<const Error> refusal;
  std::vector<QualifiedName> tables;
};

struct Parameter {
  Identifier name;
  DataType type;
  /// Null if the argument must be given.
  ExpressionPtr default_value;
};

/// A function in SQL is kept as a plain view whose name ends in kFunctionSuffix, and whose query is the text of its
/// statement from the word FUNCTION on. So it is stored, planned and followed as views are.
struct Function {
  /// As written, without the suffix.
  QualifiedName name;
  std::vector<Parameter> parameters;
  std::optional<std::string> comment;
  /// Null for a function that gives a table.
  ExpressionPtr value;
  /// What RETURNS says, if it does.
  std::optional<DataType> type;
  Schema columns;
};

inline constexpr std::string_view kFunctionSuffix = "()";

struct Query {
  std::vector<CommonTable> with;
  bool recursive = false;
  /// A QueryPtr is a query in parentheses.
  std::variant<Select, Values, SetOperation, QueryPtr, UnreadQuery> body;
  std::vector<SortItem> order_by;  // SORT BY and CLUSTER BY too. ORDER BY ALL is a ColumnReference to `all`.
  ExpressionPtr limit;             // `TOP (n)` too.
  ExpressionPtr offset;
  Position position;
  /// Set if this is a function, whose body is then its query, or for a scalar one a SELECT of its value.
  std::optional<Function> function;
};

}  // namespace mlv::ast
