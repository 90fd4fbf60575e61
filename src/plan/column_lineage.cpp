#include "plan/column_lineage.h"

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include "base/overloaded.h"
#include "plan/functions/function.h"

namespace mlv::plan {
namespace {

/// The origins of one value.
struct ValueTrace {
  Origins origins;
  /// The origins of each field, if the value is a struct that the query builds, or an array of such structs. This keeps
  /// the columns of UNPIVOT and `stack` apart.
  std::vector<ValueTrace> fields;
};

/// Adds origins that pass through one more step. An indirect step hides what came before it.
void AddThrough(Origins& all, const Origins& origins, Influence step) {
  for (Origin origin : origins) {
    origin.influence = IsDirect(step) ? std::max(origin.influence, step) : step;
    all.insert(std::move(origin));
  }
}

ValueTrace TraceThrough(const ValueTrace& value, Influence step) {
  ValueTrace result;
  AddThrough(result.origins, value.origins, step);
  for (const ValueTrace& field : value.fields) result.fields.push_back(TraceThrough(field, step));
  return result;
}

/// Merges two traces, for a value that may come from either.
ValueTrace EitherTrace(ValueTrace left, const ValueTrace& right) {
  if (left.origins.empty()) return right;
  if (right.origins.empty()) return left;
  left.origins.insert(right.origins.begin(), right.origins.end());
  if (left.fields.size() != right.fields.size()) left.fields.clear();
  for (size_t index = 0; index < left.fields.size(); ++index)
    left.fields[index] = EitherTrace(std::move(left.fields[index]), right.fields[index]);
  return left;
}

class ColumnTracer {
 public:
  ColumnLineage Trace(const PlanPtr& plan, const Expressions& filters) && {
    // A recursion feeds its columns back, so each pass may carry an origin one column further.
    while (FindsMoreInRecursions(plan)) rows_.clear();
    ColumnLineage lineage{.rows = RowsOf(plan)};
    AddValues(lineage.rows, filters, Influence::kFilter);
    for (const Column& column : plan->columns) lineage.columns.push_back(values_[column.id].origins);
    return lineage;
  }

 private:
  bool FindsMoreInRecursions(const PlanPtr& plan) {
    const auto before = recursions_;
    RowsOf(plan);
    return recursions_ != before;
  }

  /// Returns the origins of the node's rows, and records those of its columns. Inputs are traced before subqueries and
  /// left before right, since the later ones may refer to the earlier.
  const Origins& RowsOf(const PlanPtr& plan) {
    if (const auto known = rows_.find(plan.get()); known != rows_.end()) return known->second;
    for (const PlanPtr& input : plan->inputs) RowsOf(input);
    Origins rows = plan->inputs.empty() ? Origins() : RowsOf(plan->inputs[0]);
    std::visit([&](const auto& node) { TraceNode(node, *plan, rows); }, plan->node);
    return rows_[plan.get()] = std::move(rows);
  }

  void TraceNode(const Scan& scan, const Plan& plan, Origins& rows) {
    rows.insert({.table = scan.table, .influence = Influence::kRows});
    for (size_t index = 0; index < plan.columns.size(); ++index)
      values_[plan.columns[index].id] = {.origins = {{.table = scan.table, .column = index}}};
  }

  void TraceNode(const Values& values, const Plan& plan, Origins& /*rows*/) {
    for (size_t index = 0; index < plan.columns.size(); ++index) {
      ValueTrace cells;
      for (const Expressions& row : values.rows) cells = EitherTrace(std::move(cells), ValueOf(row[index]));
      values_[plan.columns[index].id] = std::move(cells);
    }
  }

  static void TraceNode(const Range& /*range*/, const Plan& /*plan*/, Origins& /*rows*/) {}
  static void TraceNode(const Limit& /*limit*/, const Plan& /*plan*/, Origins& /*rows*/) {}

  void TraceNode(const Filter& filter, const Plan& /*plan*/, Origins& rows) {
    AddValues(rows, {&filter.predicate, 1}, Influence::kFilter);
  }

  void TraceNode(const Project& project, const Plan& plan, Origins& /*rows*/) {
    Define(plan.columns, project.expressions);
  }

  void TraceNode(const Join& join, const Plan& plan, Origins& rows) {
    const bool only_filters = join.kind == JoinKind::kSemi || join.kind == JoinKind::kAnti;
    AddThrough(rows, RowsOf(plan.inputs[1]), only_filters ? Influence::kJoin : Influence::kIdentity);
    AddValues(rows, {&join.condition, 1}, Influence::kJoin);
  }

  void TraceNode(const Aggregate& aggregate, const Plan& plan, Origins& rows) {
    const size_t keys = aggregate.keys.size();
    Define(plan.columns, aggregate.keys);
    DefineOverRows(std::span(plan.columns).subspan(keys), aggregate.aggregates, rows);
    const auto flags = std::span(plan.columns).subspan(keys + aggregate.aggregates.size());
    for (size_t index = 0; index < flags.size(); ++index)
      AddValues(values_[flags[index].id].origins, {&aggregate.keys[index], 1}, Influence::kGroup);
    AddValues(rows, aggregate.keys, Influence::kGroup);
  }

  void TraceNode(const Window& window, const Plan& plan, Origins& rows) {
    DefineOverRows(std::span(plan.columns).last(window.calls.size()), window.calls, rows);
  }

  void TraceNode(const Generate& generate, const Plan& plan, Origins& rows) {
    const ValueTrace array = ValueOf(generate.array);
    const auto added = std::span(plan.columns).last(2);
    values_[added[0].id] = {.fields = array.fields};
    AddThrough(values_[added[0].id].origins, array.origins, Influence::kTransformation);
    // The length of an array that the query spells out depends on no column.
    if (IsCallOf(*generate.array, "array")) return;
    AddThrough(values_[added[1].id].origins, array.origins, Influence::kTransformation);
    AddThrough(rows, array.origins, Influence::kJoin);
  }

  void TraceNode(const Distinct& /*distinct*/, const Plan& plan, Origins& rows) {
    AddValues(rows, MakeReferences(plan.columns), Influence::kGroup);
  }

  void TraceNode(const SetOperation& operation, const Plan& plan, Origins& rows) {
    const bool is_union = operation.kind == SetOperator::kUnion;
    const std::span inputs(plan.inputs);
    DefineByPosition(plan, operation.kind == SetOperator::kExcept ? inputs.first(1) : inputs);
    for (const PlanPtr& input : inputs.subspan(1))
      AddThrough(rows, RowsOf(input), is_union ? Influence::kIdentity : Influence::kFilter);
    if (is_union && operation.all) return;
    for (const PlanPtr& input : inputs)
      AddValues(rows, MakeReferences(input->columns), is_union ? Influence::kGroup : Influence::kFilter);
  }

  void TraceNode(const Sort& sort, const Plan& /*plan*/, Origins& rows) {
    AddValues(rows, sort.keys, Influence::kSort);
  }

  void TraceNode(const Recursion& recursion, const Plan& plan, Origins& rows) {
    DefineByPosition(plan, plan.inputs);
    AddThrough(rows, RowsOf(plan.inputs[1]), Influence::kIdentity);
    std::vector<Origins>& columns = recursions_[recursion.id];
    columns.resize(plan.columns.size());
    for (size_t index = 0; index < columns.size(); ++index)
      AddThrough(columns[index], values_[plan.columns[index].id].origins, Influence::kIdentity);
  }

  void TraceNode(const RecursionStep& step, const Plan& plan, Origins& /*rows*/) {
    const std::vector<Origins>& columns = recursions_[step.id];
    for (size_t index = 0; index < columns.size(); ++index) values_[plan.columns[index].id] = {columns[index]};
  }

  void Define(std::span<const Column> columns, const Expressions& expressions) {
    for (size_t index = 0; index < expressions.size(); ++index)
      values_[columns[index].id] = ValueOf(expressions[index]);
  }

  /// Traces aggregate and window calls. A call that reads no column, like count(*), derives from the rows.
  void DefineOverRows(std::span<const Column> columns, const Expressions& calls, const Origins& rows) {
    Define(columns, calls);
    for (size_t index = 0; index < calls.size(); ++index) {
      Origins& origins = values_[columns[index].id].origins;
      if (std::ranges::any_of(origins, IsDirect, &Origin::influence)) continue;
      for (const Origin& origin : rows) {
        if (origin.influence == Influence::kRows)
          origins.insert({.table = origin.table, .influence = Influence::kAggregation});
      }
    }
  }

  void DefineByPosition(const Plan& plan, std::span<const PlanPtr> inputs) {
    for (size_t index = 0; index < plan.columns.size(); ++index) {
      ValueTrace value;
      for (const PlanPtr& input : inputs) value = EitherTrace(std::move(value), values_[input->columns[index].id]);
      values_[plan.columns[index].id] = std::move(value);
    }
  }

  void AddValues(Origins& origins, std::span<const ExpressionPtr> values, Influence step) {
    for (const ExpressionPtr& value : values) AddThrough(origins, ValueOf(value).origins, step);
  }

  ValueTrace Computed(std::span<const ExpressionPtr> operands, Influence step = Influence::kTransformation) {
    ValueTrace value;
    AddValues(value.origins, operands, step);
    return value;
  }

  ValueTrace ValueOf(const ExpressionPtr& expression) {
    const Expressions& children = expression->children;
    const Overloaded rules{
        [](const Literal&) { return ValueTrace(); },
        // A lambda's parameter has no origins, since its values come from another argument of the same call.
        [&](const ColumnReference& column) { return values_[column.id]; },
        [&](const Lambda&) { return Computed(children); },
        [&](const Cast&) { return TraceThrough(ValueOf(children[0]), Influence::kTransformation); },
        [&](const Call&) { return ValueOfCall(*expression); }, [&](const Case&) { return ValueOfCase(children); },
        [&](const FieldAccess& access) {
          const ValueTrace whole = ValueOf(children[0]);
          return whole.fields.empty() ? TraceThrough(whole, Influence::kTransformation) : whole.fields.at(access.index);
        },
        [&](const Subquery& subquery) { return ValueOfSubquery(subquery, children); },
        [&](const AggregateCall& call) { return ValueOfAggregate(call, children); },
        [&](const WindowCall&) {
          ValueTrace value = ValueOf(children[0]);
          AddValues(value.origins, std::span(children).subspan(1), Influence::kWindow);
          return value;
        }};
    return std::visit(rules, expression->node);
  }

  ValueTrace ValueOfCall(const Expression& call) {
    const bool is_struct = IsCallOf(call, "named_struct");
    if (!is_struct && !IsCallOf(call, "array")) return Computed(call.children);
    ValueTrace value;
    ValueTrace element;
    for (const ExpressionPtr& child : call.children) {
      ValueTrace part = ValueOf(child);
      AddThrough(value.origins, part.origins, Influence::kTransformation);
      if (is_struct) {
        value.fields.push_back(std::move(part));
      } else {
        element = EitherTrace(std::move(element), part);
      }
    }
    if (!is_struct) value.fields = std::move(element.fields);
    return value;
  }

  ValueTrace ValueOfCase(const Expressions& parts) {
    ValueTrace value;
    for (size_t index = 0; index < parts.size(); ++index) {
      const bool is_condition = index % 2 == 0 && index + 1 < parts.size();
      AddValues(value.origins, {&parts[index], 1}, is_condition ? Influence::kCondition : Influence::kTransformation);
    }
    return value;
  }

  ValueTrace ValueOfSubquery(const Subquery& subquery, const Expressions& left_side) {
    ValueTrace value = Computed(left_side);
    for (Origin origin : RowsOf(subquery.plan)) {
      // A subquery's rows are not rows of the enclosing query, so that query's count(*) must not derive from them.
      if (origin.influence == Influence::kRows) origin.influence = Influence::kCondition;
      value.origins.insert(std::move(origin));
    }
    if (subquery.kind == SubqueryKind::kExists) return value;
    AddValues(value.origins, MakeReferences(subquery.plan->columns),
              subquery.kind == SubqueryKind::kIn ? Influence::kTransformation : Influence::kIdentity);
    return value;
  }

  ValueTrace ValueOfAggregate(const AggregateCall& call, std::span<const ExpressionPtr> children) {
    const bool aggregates = call.call.function->kind == FunctionKind::kAggregate;
    ValueTrace value = Computed(children.first(call.argument_count),
                                aggregates ? Influence::kAggregation : Influence::kTransformation);
    // percentile_cont and its like have only constants for arguments, and take their values from the order.
    AddValues(value.origins, children.subspan(call.argument_count, call.order.size()),
              value.origins.empty() ? Influence::kAggregation : Influence::kSort);
    if (call.has_filter) AddValues(value.origins, children.last(1), Influence::kCondition);
    return value;
  }

  std::map<ColumnId, ValueTrace> values_;
  std::map<const Plan*, Origins> rows_;
  /// The origins of each Recursion's columns, as far as the passes have found them.
  std::map<uint64_t, std::vector<Origins>> recursions_;
};

}  // namespace

std::string_view InfluenceName(Influence influence) {
  constexpr std::array<std::string_view, 10> kNames = {
      "identity", "transformation", "aggregation", "condition", "window", "filter", "join", "group", "sort", "rows"};
  return kNames.at(static_cast<size_t>(influence));
}

ColumnLineage TraceColumns(const PlanPtr& plan, const Expressions& filters) {
  return ColumnTracer().Trace(plan, filters);
}

}  // namespace mlv::plan
