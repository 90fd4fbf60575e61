#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <variant>
#include <vector>

#include "plan/catalog.h"
#include "plan/expression.h"
#include "sql/query.h"

// The typed plan: an immutable graph of relational operators. A plan that is used twice, such as a common table, is
// shared, and each use renames its columns with a Project, so the two inputs of a join never have an id in common.
namespace mlv::plan {

/// The values that the wanted rows of a scan have in some of its columns.
struct WantedKeys {
  struct Column {
    size_t position = 0;
    /// These are distinct, and may include NULL.
    std::vector<Value> values;
  };
  std::vector<Column> columns;
  /// Whether such look-ups are likely to come again, so that an index may be worth building.
  bool may_recur = true;
  /// What an engine has looked up for these keys. It lives as long as the plan.
  mutable std::shared_ptr<void> found;
};

/// Outputs the table's columns in order.
struct Scan {
  TablePtr table;
  /// If this is set, an engine may leave out any of the rows that are not wanted.
  std::shared_ptr<const WantedKeys> wanted;
};

struct Values {
  std::vector<Expressions> rows;
};

/// The numbers from `start` up to but without `end`.
struct Range {
  int64_t start = 0;
  int64_t end = 0;
  int64_t step = 1;
};

struct Filter {
  ExpressionPtr predicate;
};

/// One expression for each output column.
struct Project {
  Expressions expressions;
};

using JoinKind = ast::JoinKind;

/// Outputs the left columns, then the right ones unless it is a semi or anti join.
struct Join {
  JoinKind kind = JoinKind::kInner;
  ExpressionPtr condition;
  bool lateral = false;  // The right input refers to columns of the left.
};

/// Outputs the keys, the aggregates, and with grouping sets one boolean per key that is true where the set lacks it.
struct Aggregate {
  Expressions keys;
  Expressions aggregates;
  std::vector<std::vector<size_t>> grouping_sets;
};

/// Outputs the input's columns, then one for each WindowCall.
struct Window {
  Expressions calls;
};

/// Repeats each row for every element of an array. Outputs the input's columns, the element, and its position from 0.
struct Generate {
  ExpressionPtr array;
  bool outer = false;  // An empty or NULL array gives one row, with NULL for both.
};

struct Distinct {};

using SetOperator = ast::SetOperator;

/// The inputs have the output's types.
struct SetOperation {
  SetOperator kind = SetOperator::kUnion;
  bool all = false;
};

struct Sort {
  Expressions keys;
  std::vector<SortOrder> order;
};

struct Limit {
  std::optional<int64_t> count;
  int64_t offset = 0;
};

/// The rows of the first input, then those of the second again and again until it gives none.
struct Recursion {
  uint64_t id = 0;
  /// Under a LIMIT, it may stop after so many steps, counting the first input as one.
  std::optional<int64_t> enough_steps;
};

/// The rows that the previous step of a Recursion gave.
struct RecursionStep {
  uint64_t id = 0;
};

struct Plan {
  using Node = std::variant<Scan, Values, Range, Filter, Project, Join, Aggregate, Window, Generate, Distinct,
                            SetOperation, Sort, Limit, Recursion, RecursionStep>;
  Node node;
  Columns columns;
  std::vector<PlanPtr> inputs;

  template <typename Kind>
  const Kind* As() const {
    return std::get_if<Kind>(&node);
  }
};

PlanPtr MakePlan(Plan::Node node, Columns columns, std::vector<PlanPtr> inputs = {});
PlanPtr MakeScan(TablePtr table);
PlanPtr MakeValues(const Schema& schema, const std::vector<Row>& rows);
PlanPtr MakeFilter(PlanPtr input, ExpressionPtr predicate);
/// Adds a column for each expression to the input's.
PlanPtr MakeExtension(PlanPtr input, const Expressions& expressions, const Columns& columns);
/// Gives every expression a new column.
PlanPtr MakeProject(PlanPtr input, Expressions expressions, const std::vector<std::string>& names);
/// Keeps some of the input's columns, with their ids.
PlanPtr MakeSelection(PlanPtr input, Columns columns);
/// The same rows under new column ids.
PlanPtr MakeCopy(PlanPtr input);
PlanPtr MakeJoin(JoinKind kind, PlanPtr left, PlanPtr right, ExpressionPtr condition, bool lateral = false);
/// The inputs must have the same types. The names are those of the first.
PlanPtr MakeSetOperation(SetOperator kind, bool all, std::vector<PlanPtr> inputs);
/// Outputs the keys, then the aggregates.
PlanPtr MakeAggregate(PlanPtr input, Expressions keys, Expressions aggregates);
PlanPtr MakeDistinct(PlanPtr input);
PlanPtr MakeSort(PlanPtr input, Expressions keys, std::vector<SortOrder> order);
PlanPtr MakeLimit(PlanPtr input, std::optional<int64_t> count, int64_t offset = 0);

/// The names and types of a plan's columns, all nullable.
Schema SchemaOf(const Plan& plan);

/// The expressions of this node alone.
Expressions ExpressionsOf(const Plan& plan);

/// The node's inputs, then the plans of its subqueries.
std::vector<PlanPtr> PlansUsedBy(const Plan& plan);

/// Visits each node once, inputs and subqueries before the node that uses them.
void VisitPlans(const PlanPtr& plan, const std::function<void(const PlanPtr&)>& visit);

/// The columns of enclosing queries that the plan refers to.
std::set<ColumnId> OuterColumns(const PlanPtr& plan);

/// Every table that the plan reads, once each, in order of first mention.
std::vector<TablePtr> TablesRead(const PlanPtr& plan);

}  // namespace mlv::plan
