#include "refresh/workspaces.h"

#include <fmt/format.h>

#include "refresh/cost.h"

namespace mlv::refresh {

int64_t EstimatingWorkspace::CountInputRows(const plan::PlanPtr& plan) { return EstimateInputRows(plan); }

double EstimatingWorkspace::CountRowsPerKey(const plan::PlanPtr& plan, const plan::Expressions& key) {
  return EstimateRowsPerKey(plan, key);
}

incremental::HeldRows EngineWorkspace::Hold(const plan::PlanPtr& plan) {
  const auto* scan = plan->As<plan::Scan>();
  if (scan != nullptr && scan->table->is_materialized()) return {.plan = plan, .count = scan->table->EstimateRows()};
  const auto table =
      engine_.Hold({.plan = budget_ ? plan::MakeLimit(plan, *budget_ + 1) : plan, .clock_micros = clock_micros_});
  constexpr int64_t kRowsPerStep = 250;
  Spend(kRowsPerStep + table->row_count(), {ReasonCode::kOverBudget});
  return {.plan = plan::MakePlan(plan::Scan{table}, plan->columns),
          .count = table->row_count(),
          .is_at_hand = table->is_at_hand()};
}

std::vector<Row> EngineWorkspace::Read(const plan::PlanPtr& plan) {
  return engine_.Collect({.plan = plan, .clock_micros = clock_micros_});
}

void EngineWorkspace::ExpectFullPass(const plan::PlanPtr& plan, std::string_view cause) {
  Spend(2 * EstimateInputRows(plan), {ReasonCode::kNeedsEveryRow, std::string(cause)});
}

void EngineWorkspace::Spend(int64_t rows, Reason reason) {
  if (!budget_) return;
  *budget_ -= rows;
  if (*budget_ < 0) throw RebuildIsCheaper(std::move(reason));
}

std::vector<Row> DryRunWorkspace::Read(const plan::PlanPtr&) {
  ThrowInternal("rows that were never computed are read");
}

}  // namespace mlv::refresh
