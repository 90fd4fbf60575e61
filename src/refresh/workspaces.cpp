#include "refresh/workspaces.h"

#include <algorithm>

#include "refresh/cost.h"

namespace mlv::refresh {

int64_t EstimatingWorkspace::CountInputRows(const plan::PlanPtr& plan) { return EstimateInputRows(plan); }

double EstimatingWorkspace::CountRowsPerKey(const plan::PlanPtr& plan, const plan::Expressions& key) {
  return EstimateRowsPerKey(plan, key);
}

incremental::HeldRows EngineWorkspace::Hold(const plan::PlanPtr& plan) {
  const auto* scan = plan->As<plan::Scan>();
  if (scan != nullptr && scan->table->is_materialized()) return {.plan = plan, .count = scan->table->EstimateRows()};
  // A narrow row counts as a part of one. A wide row counts no more, since it makes a rebuild dearer too.
  constexpr int64_t kPartsOfRow = 10;
  constexpr int64_t kRowsPerStep = 250;
  const int64_t parts = std::min(2 + std::ssize(plan->columns), kPartsOfRow);
  const plan::PlanPtr rows = budget_ ? plan::MakeLimit(plan, (*budget_ + 1) * kPartsOfRow / parts) : plan;
  const auto table = engine_.Hold({.plan = rows, .clock_micros = clock_micros_, .is_step = true});
  // If the LIMIT has cut the rows short, this always overdraws the budget, so that incomplete rows are never used.
  Spend(kRowsPerStep + (table->row_count() * parts / kPartsOfRow), {ReasonCode::kOverBudget});
  return {.plan = plan::MakePlan(plan::Scan{table}, plan->columns),
          .count = table->row_count(),
          .is_readable_locally = table->is_readable_locally()};
}

std::vector<Row> EngineWorkspace::Read(const plan::PlanPtr& plan) {
  return engine_.Collect({.plan = plan, .clock_micros = clock_micros_, .is_step = true});
}

void EngineWorkspace::ExpectFullPass(const plan::PlanPtr& plan, std::string_view cause) {
  Spend(2 * EstimateInputRows(plan), {ReasonCode::kNeedsEveryRow, std::string(cause)});
}

void EngineWorkspace::Spend(int64_t rows, Reason reason) {
  if (!budget_) return;
  *budget_ -= rows;
  if (*budget_ < 0) throw RebuildIsCheaper(std::move(reason));
}

}  // namespace mlv::refresh
