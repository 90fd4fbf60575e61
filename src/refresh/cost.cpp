#include "refresh/cost.h"

#include <algorithm>

#include "delta/columns.h"
#include "delta/statistics.h"
#include "engine/sources.h"
#include "plan/join_graph.h"

namespace mlv::refresh {
namespace {

/// Below this, either policy takes a fraction of a second, and an increment spares the view's dependants.
constexpr int64_t kSmallestBudget = 100'000;
/// Keeping a row costs about as much as reading so many, or writing so many.
constexpr int64_t kReadsPerBudgetRow = 25;
constexpr int64_t kWritesPerBudgetRow = 8;
/// A removed or rewritten row of a source is netted, kept, joined and netted again.
constexpr int64_t kBudgetPerNettedRow = 3;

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
  return std::max(kSmallestBudget, (EstimateInputRows(plan.bound().plan) / kReadsPerBudgetRow) +
                                       (delta::EstimateRows(plan.view->snapshot->files()) / kWritesPerBudgetRow));
}

source::Allowance AllowanceOf(const RefreshPlan& plan) {
  // Comparing a row costs a little more than reading it, and writing one about three times as much.
  const int64_t rebuild =
      EstimateInputRows(plan.bound().plan) + (3 * delta::EstimateRows(plan.view->snapshot->files()));
  return {.rows_to_read = std::max(kSmallestBudget, rebuild * 2 / 3),
          .rows_that_differ = RowBudget(plan) / kBudgetPerNettedRow};
}

bool IsRebuildCheaper(const RefreshPlan& plan) {
  int64_t netted = 0;
  for (const source::SourcePtr& source : plan.inputs.sources) netted += source->change().rows_to_net;
  return netted * kBudgetPerNettedRow > RowBudget(plan);
}

}  // namespace mlv::refresh
