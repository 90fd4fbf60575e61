#include "refresh/cost.h"

#include <algorithm>
#include <limits>

#include "delta/columns.h"
#include "delta/statistics.h"
#include "engine/sources.h"
#include "plan/join_graph.h"

namespace mlv::refresh {
namespace {

/// Below this, either policy takes a fraction of a second, and an increment spares the view's dependants.
constexpr int64_t kSmallestBudget = 300'000;
/// Keeping a row costs about as much as reading so many, or writing so many.
constexpr int64_t kReadsPerBudgetRow = 25;
constexpr int64_t kWritesPerBudgetRow = 8;
/// A removed or rewritten row of a source is netted, kept, joined and netted again.
constexpr int64_t kBudgetPerNettedRow = 3;

/// How many integers lie within the statistics of a column; infinity where those do not say.
double CountPossibleValues(const engine::DeltaSource& table, size_t column) {
  constexpr double kUnknown = std::numeric_limits<double>::infinity();
  constexpr size_t kMostFilesToAsk = 1000;
  const Field field = delta::PhysicalSchema(table.snapshot()->metadata()).at(column);
  if (!field.type.IsIntegral() || table.files().empty() || table.files().size() > kMostFilesToAsk) return kUnknown;
  double lowest = kUnknown;
  double highest = -kUnknown;
  for (const delta::AddFile& file : table.files()) {
    const delta::ColumnStatistics known = delta::ReadStatistics(file, {field}).columns[0];
    if (known.lowest.is_null() || known.highest.is_null()) return kUnknown;
    lowest = std::min(lowest, static_cast<double>(known.lowest.integer()));
    highest = std::max(highest, static_cast<double>(known.highest.integer()));
  }
  return highest - lowest + 1;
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
  const auto* table = scan != nullptr ? dynamic_cast<const engine::DeltaSource*>(scan->table.get()) : nullptr;
  if (table == nullptr) return 1;
  auto rows = static_cast<double>(delta::EstimateRows(table->files()));
  for (const plan::ExpressionPtr& part : key) {
    const auto* reference = part->As<plan::ColumnReference>();
    if (reference == nullptr) return 1;
    const auto column = std::ranges::find(plan->columns, reference->id, &plan::Column::id);
    rows /= CountPossibleValues(*table, static_cast<size_t>(column - plan->columns.begin()));
  }
  return std::max(rows, 1.0);
}

int64_t EstimateInputRows(const plan::PlanPtr& plan) {
  int64_t rows = 0;
  plan::VisitPlans(plan, [&](const plan::PlanPtr& node) {
    const auto* scan = node->As<plan::Scan>();
    if (scan == nullptr) return;
    if (const auto* table = dynamic_cast<const engine::DeltaSource*>(scan->table.get()))
      rows += delta::EstimateRows(table->files());
    if (const auto* held = dynamic_cast<const engine::HeldTable*>(scan->table.get())) rows += held->row_count();
  });
  return rows;
}

int64_t RowBudget(const RefreshPlan& plan) {
  return std::max(kSmallestBudget, (EstimateInputRows(plan.bound.plan) / kReadsPerBudgetRow) +
                                       (delta::EstimateRows(plan.view->snapshot->files()) / kWritesPerBudgetRow));
}

bool IsRebuildCheaper(const RefreshPlan& plan) {
  int64_t netted = 0;
  for (const SourceChange& source : plan.decision.sources) {
    if (plan.bound.parents.contains(source.name)) continue;
    // Rows that are only added can flow straight through to the view's new files.
    if (!source.rows || (source.rows->removed.empty() && source.rows->from_feed.empty())) continue;
    netted += delta::EstimateRows(source.rows->added) + delta::EstimateRows(source.rows->removed) +
              delta::EstimateRows(source.rows->from_feed);
  }
  return netted * kBudgetPerNettedRow > RowBudget(plan);
}

}  // namespace mlv::refresh
