#include "refresh/cost.h"

#include <algorithm>

#include "base/thresholds.h"
#include "delta/statistics.h"
#include "engine/sources.h"
#include "plan/join_graph.h"

namespace mlv::refresh {
namespace {

// A budget is about a quarter of a rebuild, counted in rows that an increment holds. Holding a row takes about 1.2
// microseconds. The other figures come from the benchmarks' full refreshes.

/// Below this budget, either policy takes a fraction of a second, and an increment spares the view's dependants.
constexpr int64_t kSmallestBudget = 60'000;
/// How many rows a rebuild must read, sort or outer-join in order to add one row to the budget.
constexpr int64_t kReadsPerBudgetRow = 25;
constexpr int64_t kSortedRowsPerBudgetRow = 8;
constexpr int64_t kOuterJoinedRowsPerBudgetRow = 40;
/// How many rows it must write for that. This includes what dependants pay to compare the rewritten rows.
constexpr int64_t kWritesPerBudgetRow = 8;
/// The number of rows that can be compared within the time of the smallest budget.
constexpr int64_t kFewestComparedRows = 600'000;

/// What a node adds to the budget, beyond reading its tables.
int64_t BudgetOfNode(const plan::PlanPtr& node) {
  if (node->As<plan::Window>() != nullptr) return EstimateInputRows(node) / kSortedRowsPerBudgetRow;
  const auto* join = node->As<plan::Join>();
  const bool is_outer = join != nullptr && join->kind != plan::JoinKind::kInner;
  return is_outer ? EstimateInputRows(node) / kOuterJoinedRowsPerBudgetRow : 0;
}

/// A removed or rewritten row of a source is netted, kept for each lookup in a large table, and netted again.
int64_t BudgetPerNettedRow(const plan::PlanPtr& plan) {
  constexpr int64_t kMostCounted = 8;
  int64_t times = 2;
  plan::VisitPlans(plan, [&](const plan::PlanPtr& node) {
    if (node->inputs.empty() && EstimateInputRows(node) >= Thresholds().skippable_rows) ++times;
  });
  return std::clamp<int64_t>(times, 3, kMostCounted);
}

}  // namespace

double EstimateRowsPerKey(const plan::PlanPtr& plan, const plan::Expressions& key) {
  if (const auto* project = plan->As<plan::Project>()) {
    plan::Expressions below;
    for (const plan::ExpressionPtr& part : key) {
      below.push_back(plan::KeyBelow(part, plan->columns, project->expressions));
      if (!below.back()) return 1;
    }
    return EstimateRowsPerKey(plan->inputs[0], below);
  }
  if (plan->As<plan::Filter>() != nullptr) return EstimateRowsPerKey(plan->inputs[0], key);
  const auto* scan = plan->As<plan::Scan>();
  if (scan == nullptr) return 1;
  auto rows = static_cast<double>(scan->table->EstimateRows().value_or(1));
  for (const plan::ExpressionPtr& part : key) {
    const auto* reference = part->As<plan::ColumnReference>();
    if (reference == nullptr) return 1;
    const auto column = std::ranges::find(plan->columns, reference->id, &plan::Column::id);
    const auto values = scan->table->CountPossibleValues(static_cast<size_t>(column - plan->columns.begin()));
    if (!values) return 1;
    rows /= *values;
  }
  return std::max(rows, 1.0);
}

int64_t EstimateInputRows(const plan::PlanPtr& plan) {
  int64_t rows = 0;
  plan::VisitPlans(plan, [&](const plan::PlanPtr& node) {
    if (const auto* scan = node->As<plan::Scan>()) rows += scan->table->EstimateRows().value_or(0);
  });
  return rows;
}

int64_t RowBudget(const RefreshPlan& plan) {
  int64_t budget = (EstimateInputRows(plan.bound().plan) / kReadsPerBudgetRow) +
                   (delta::EstimateRows(plan.view->snapshot->files()) / kWritesPerBudgetRow);
  plan::VisitPlans(plan.bound().plan, [&](const plan::PlanPtr& node) { budget += BudgetOfNode(node); });
  return std::max(kSmallestBudget, budget);
}

source::ComparisonBudget ComparisonBudgetOf(const RefreshPlan& plan) {
  // Comparing a row costs a little more than reading it, and writing one about three times as much.
  const int64_t rebuild =
      EstimateInputRows(plan.bound().plan) + (3 * delta::EstimateRows(plan.view->snapshot->files()));
  return {.rows_to_read = std::max(kFewestComparedRows, rebuild * 2 / 3),
          .rows_that_differ = RowBudget(plan) / BudgetPerNettedRow(plan.bound().plan)};
}

bool IsRebuildCheaper(const RefreshPlan& plan) {
  int64_t netted = 0;
  for (const source::SourcePtr& source : plan.inputs.sources) netted += source->change().rows_to_net;
  return netted * BudgetPerNettedRow(plan.bound().plan) > RowBudget(plan);
}

}  // namespace mlv::refresh
