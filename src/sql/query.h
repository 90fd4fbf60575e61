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
#include "sql/operators.h"

// The syntax tree of queries. Hints, and DISTRIBUTE BY, which changes no row, are left out.
namespace mlv::ast {

struct Relation;
using RelationPtr = std::shared_ptr<const Relation>;

/// Whether `STREAM` precedes a table, so that a flow reads each row once. kSkippingChanges adds `skipChangeCommits`.
enum class Streaming : uint8_t { kNo, kYes, kSkippingChanges };

struct TableReference {
  QualifiedName name;
  ExpressionPtr version;    // VERSION AS OF
  ExpressionPtr timestamp;  // TIMESTAMP AS OF
  Streaming streaming = Streaming::kNo;
};

/// `read_files(...)`. `cloud_files(...)` and ``csv.`path` `` give the same node, with their own default options.
struct FileRead {
  std::string path;
  /// The keys are in lower case, and have no prefix `cloudFiles.`.
  std::map<std::string, std::string> options;
  bool is_stream = false;

  bool operator==(const FileRead&) const = default;
};

/// A query in FROM, including `VALUES ...`.
struct DerivedTable {
  QueryPtr query;
  bool lateral = false;
  /// Set for a step of pipe syntax, whose query is a SELECT, if later steps can still name the tables in its FROM.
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
  std::vector<ExpressionPtr> values;  // Each may be an Alias. With several `columns`, each is a call of `struct`.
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

/// One SELECT without its ORDER BY and LIMIT, which Query holds. `TABLE t` is parsed as `SELECT * FROM t`.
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

/// The body of a query whose syntax the parser does not support. Only a view that runs on Spark can use such a query.
/// `refusal` is the parser's error, and `tables` are the names found by scanning the tokens.
struct UnparsedQuery {
  std::shared_ptr<const Error> refusal;
  std::vector<QualifiedName> tables;
};

struct Parameter {
  Identifier name;
  DataType type;
  /// Null if the argument must be given.
  ExpressionPtr default_value;
};

/// A function written in SQL. It is stored as a plain view whose name ends in kFunctionSuffix, and whose query is the
/// text of its statement from the word FUNCTION on. So storage, project plans and lineage treat it as any other view.
struct Function {
  /// The function's name as written, without kFunctionSuffix.
  QualifiedName name;
  std::vector<Parameter> parameters;
  std::optional<std::string> comment;
  /// The expression of a scalar function. Null for a table function.
  ExpressionPtr value;
  /// The result that RETURNS declares, if any: `type` for a scalar function, and `columns` for a table function.
  std::optional<DataType> type;
  Schema columns;
};

inline constexpr std::string_view kFunctionSuffix = "()";

/// A whole query: its WITH clause, its body, and the ordering and limits that follow.
struct Query {
  std::vector<CommonTable> with;
  bool recursive = false;
  /// A QueryPtr is a query in parentheses.
  std::variant<Select, Values, SetOperation, QueryPtr, UnparsedQuery> body;
  std::vector<SortItem> order_by;  // Also holds SORT BY and CLUSTER BY. ORDER BY ALL is a ColumnReference to `all`.
  ExpressionPtr limit;             // Also holds `TOP (n)`.
  ExpressionPtr offset;
  Position position;
  /// Set if the query defines a function. `body` is then a table function's query, or a SELECT of a scalar one's value.
  std::optional<Function> function;
};

}  // namespace mlv::ast
