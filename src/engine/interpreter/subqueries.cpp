#include "engine/interpreter/subqueries.h"

#include <limits>

#include "engine/interpreter/aggregates.h"
#include "engine/interpreter/joins.h"

namespace mlv::engine::interpreter {
namespace {

/// The column that has the number of the outer row.
constexpr plan::ColumnId kOuterRow = std::numeric_limits<plan::ColumnId>::max();

Positions OuterRowsOf(const Rows& rows) {
  const auto* numbers = rows.Get(kOuterRow)->data<uint32_t>();
  return {numbers, numbers + rows.count};
}

}  // namespace

Cells Subqueries::Compute(const plan::Expression& expression, const Rows& outer) {
  const auto& subquery = std::get<plan::Subquery>(expression.node);
  Arena& arena = scalars_.arena();
  if (subquery.kind == plan::SubqueryKind::kIn) {
    Require(expression.children.size() == 1 && plan::OuterColumns(subquery.plan).empty() &&
            expression.children[0]->type == subquery.plan->columns[0].type);
    const Rows members = run_(subquery.plan);
    return TestMembership(scalars_.Compute(expression.children[0], outer), outer.count,
                          members.Get(subquery.plan->columns[0].id), members.count, arena);
  }
  const bool is_exists = subquery.kind == plan::SubqueryKind::kExists;
  const Matches matches = Match(subquery.plan, outer, is_exists);
  if (!is_exists) return arena.Gather(matches.rows.Get(subquery.plan->columns[0].id), matches.of_outer_rows);
  const duck::Vector& exists = arena.New(TypeId::kBoolean, outer.count);
  for (size_t row = 0; row < outer.count; ++row) exists.data<bool>()[row] = matches.of_outer_rows[row] != duck::kNoRow;
  return &exists;
}

Subqueries::Matches Subqueries::Match(const plan::PlanPtr& subquery, const Rows& outer, bool takes_any) {
  const std::set<plan::ColumnId> read = plan::OuterColumns(subquery);
  if (read.empty()) {
    const Rows rows = run_(subquery);
    Require(takes_any || rows.count <= 1);
    return {rows, Positions(outer.count, rows.count == 0 ? duck::kNoRow : 0)};
  }
  const duck::Vector& numbers = scalars_.arena().New(TypeId::kInt, outer.count);
  std::ranges::copy(FirstPositions(outer.count), numbers.data<uint32_t>());
  Rows numbered{.count = outer.count, .columns = {{kOuterRow, &numbers}}};
  for (const plan::ColumnId column : read) numbered.columns[column] = outer.Get(column);

  Matches matches{Correlate(subquery, numbered), Positions(outer.count, duck::kNoRow)};
  const Positions owners = OuterRowsOf(matches.rows);
  for (uint32_t row = 0; row < owners.size(); ++row)
    Require(std::exchange(matches.of_outer_rows[owners[row]], row) == duck::kNoRow || takes_any);
  return matches;
}

Rows Subqueries::Correlate(const plan::PlanPtr& node, const Rows& outer) {
  if (plan::OuterColumns(node).empty())
    return JoinRows(plan::JoinKind::kInner, outer, run_(node), plan::MakeBoolean(true), scalars_);
  Require(node->inputs.size() == 1);
  const plan::PlanPtr& input = node->inputs[0];
  if (const auto* filter = node->As<plan::Filter>()) {
    return plan::OuterColumns(input).empty()
               ? JoinRows(plan::JoinKind::kInner, outer, run_(input), filter->predicate, scalars_)
               : scalars_.Filter(filter->predicate, Correlate(input, outer));
  }
  const auto* project = node->As<plan::Project>();
  const auto* total = node->As<plan::Aggregate>();
  Require(project != nullptr || (total != nullptr && total->keys.empty() && total->grouping_sets.empty()));
  const Rows rows = Correlate(input, outer);
  const Positions owners = OuterRowsOf(rows);
  Rows result = project != nullptr ? rows : outer;
  for (size_t index = 0; index < node->columns.size(); ++index) {
    if (!used_.contains(node->columns[index].id)) continue;
    result.columns[node->columns[index].id] =
        project != nullptr ? scalars_.Compute(project->expressions[index], rows)
                           : ComputeAggregate(*total->aggregates[index], rows, {owners, outer.count}, scalars_);
  }
  return result;
}

}  // namespace mlv::engine::interpreter
