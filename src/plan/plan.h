#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <variant>
#include <vector>

#include "plan/expression.h"
#include "plan/table.h"
#include "sql/operators.h"

// The typed plan: an immutable graph of relational operators. A plan that is used twice, such as a common table, is
// shared, and each use renames its columns with a Project, so the two inputs of a join never have an id in common.
namespace mlv::plan {

/// The values that the wanted rows of a scan have in some of its columns.
struct WantedKeys {
  struct Column {
    size_t position = 0;
    /// The column's wanted values, which are distinct and may include NULL.
    std::vector<Value> values;
  };
  std::vector<Column> columns;
  /// Whether such look-ups are likely to come again, so that an index may be worth building.
  bool may_recur = true;
  /// An engine's cache of what it has looked up for these keys. The cache lives as long as the plan.
  mutable std::shared_ptr<void> found;
};

/// Reads a table, and outputs its columns in order.
struct Scan {
  TablePtr table;
  /// If this is set, an engine may leave out any of the rows that are not wanted.
  std::shared_ptr<const WantedKeys> wanted;
};

struct Values {
  std::vector<Expressions> rows;
};

/// Outputs the numbers from `start` up to, but not including, `end`.
struct Range {
  int64_t start = 0;
  int64_t end = 0;
  int64_t step = 1;
};

struct Filter {
  ExpressionPtr predicate;
};

/// Computes each output column from the expression at the same position.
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

/// UNION, INTERSECT or EXCEPT. Every input already has the types of the output.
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

/// A recursive common table. It outputs its first input, then evaluates its second repeatedly until that gives no rows.
struct Recursion {
  uint64_t id = 0;
  /// If a LIMIT sets this, the recursion may stop after so many steps, counting the first input as one.
  std::optional<int64_t> enough_steps;
};

/// Within the second input of the Recursion with this `id`, outputs the rows of the previous step.
struct RecursionStep {
  uint64_t id = 0;
};

/// One immutable relational operator, with its output columns and its inputs.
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
/// Outputs the input's columns, followed by `columns`, which `expressions` compute.
PlanPtr MakeExtension(PlanPtr input, const Expressions& expressions, const Columns& columns);
/// Outputs a new column, with a new id, for each expression.
PlanPtr MakeProject(PlanPtr input, Expressions expressions, const std::vector<std::string>& names);
/// Keeps some of the input's columns, with their ids.
PlanPtr MakeSelection(PlanPtr input, Columns columns);
/// Outputs the same rows under new column ids.
PlanPtr MakeCopy(PlanPtr input);
PlanPtr MakeJoin(JoinKind kind, PlanPtr left, PlanPtr right, ExpressionPtr condition, bool lateral = false);
/// Combines inputs that have the same column types. The output takes the names of the first input.
PlanPtr MakeSetOperation(SetOperator kind, bool all, std::vector<PlanPtr> inputs);
/// Makes the UNION ALL of one or more inputs. A lone input is returned as it is.
PlanPtr MakeUnionAll(std::vector<PlanPtr> inputs);
/// Makes a UNION ALL that outputs the given columns.
PlanPtr MakeUnionAll(Columns columns, std::vector<PlanPtr> inputs);
/// Outputs the keys, then the aggregates.
PlanPtr MakeAggregate(PlanPtr input, Expressions keys, Expressions aggregates);
PlanPtr MakeDistinct(PlanPtr input);
PlanPtr MakeSort(PlanPtr input, Expressions keys, std::vector<SortOrder> order);
PlanPtr MakeLimit(PlanPtr input, std::optional<int64_t> count, int64_t offset = 0);

/// The names and types of a plan's columns, all nullable.
Schema SchemaOf(const Plan& plan);

/// Returns the expressions of this node, without those of its inputs.
Expressions ExpressionsOf(const Plan& plan);

/// Visits every part of this node's expressions, parents first. It does not look into the plans of subqueries.
void VisitExpressions(const Plan& plan, const std::function<void(const Expression&)>& visit);

/// Returns the node's inputs, followed by the plans of its subqueries.
std::vector<PlanPtr> PlansUsedBy(const Plan& plan);

/// Visits each node once, inputs and subqueries before the node that uses them.
void VisitPlans(const PlanPtr& plan, const std::function<void(const PlanPtr&)>& visit);

/// The columns of enclosing queries that the plan refers to.
std::set<ColumnId> OuterColumns(const PlanPtr& plan);

/// Every table that the plan reads, once each, in order of first mention.
std::vector<TablePtr> TablesRead(const PlanPtr& plan);

}  // namespace mlv::plan
