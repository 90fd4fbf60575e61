#include "runner/recompute.h"

#include <fmt/format.h>

#include <algorithm>

#include "delta/statistics.h"
#include "duck/database.h"
#include "engine/embedded/embedded_engine.h"
#include "engine/engine.h"
#include "engine/sources.h"
#include "lake/catalog.h"
#include "lake/record.h"
#include "plan/functions/resolve.h"
#include "runner/cells.h"
#include "runner/outcome.h"
#include "view/binding.h"
#include "view/rejects.h"

namespace mlv::runner {
namespace {

Lines SortedRows(engine::Engine& engine, const engine::Query& query) {
  const Schema schema = plan::SchemaOf(*query.plan);
  Lines lines;
  for (const Row& row : engine.Collect(query)) {
    Lines cells;
    for (size_t column = 0; column < row.size(); ++column)
      cells.push_back(SpellValue(row[column], schema[column].type, {}));
    lines.push_back(JoinCells(cells));
  }
  std::ranges::sort(lines);
  return lines;
}

/// Without its optimiser, DuckDB computes products for correlated subqueries and each window frame by itself.
bool ReadsFewRows(const plan::PlanPtr& query) {
  constexpr int64_t kFewRows = 1000;
  int64_t rows = 0;
  for (const plan::TablePtr& table : plan::TablesRead(query)) {
    const auto* source = dynamic_cast<const engine::DeltaSource*>(table.get());
    if (source != nullptr) rows += delta::EstimateRows(source->files());
  }
  return rows <= kFewRows;
}

/// A refresh and a recompute would share a fault of DuckDB's optimiser, so the query also runs without it.
std::string CompareWithoutOptimizer(const engine::Query& query, const Lines& stored, const Schema& schema) {
  if (!ReadsFewRows(query.plan)) return {};
  thread_local duck::Database database({.threads = 1, .caches_footers = false, .optimizes = false});
  return CompareRows(SortedRows(*engine::MakeEmbeddedEngine(database), query), stored, schema, 0);
}

std::string CompareTotals(lake::Lake& lake, const view::BoundView& bound, const lake::Record& record) {
  const lake::StandingTotals& totals = record.result.standing.value();
  std::string problems;
  const auto compare = [&](std::string_view name, int64_t stored, const plan::ExpressionPtr& condition) {
    const plan::PlanPtr count =
        plan::MakeAggregate(plan::MakeFilter(bound.plan, condition), {}, {plan::MakeCall("count", {})});
    const int64_t actual = lake.engine().Collect({.plan = count, .clock_micros = record.clock_micros})[0][0].integer();
    if (actual != stored) problems += fmt::format("the standing total of {} is {}, not {}\n", name, stored, actual);
  };
  if (bound.rules.checks.empty()) return {};
  compare("rows", totals.rows, bound.rules.IsKept());
  compare("dropped rows", totals.rows_dropped, plan::MakeCall("not", {bound.rules.IsKept()}));
  for (size_t index = 0; index < bound.rules.checks.size(); ++index) {
    const std::string& name = bound.definition.constraints[bound.rules.check_constraints[index]].name;
    const auto stored = std::ranges::find(totals.violations, name, &lake::Violations::constraint);
    compare(name, stored == totals.violations.end() ? 0 : stored->count, engine::Violates(bound.rules.checks[index]));
  }
  return problems;
}

std::string CompareRejects(lake::Lake& lake, const lake::Object& view, const view::BoundView& bound,
                           const lake::Record& record) {
  if (!bound.rules.HasCheckThat(MismatchAction::kDrop) || lake::IsMarkedSensitive(view.properties)) return {};
  const Schema schema = view::StoredRejectColumns(bound.schema);
  const plan::PlanPtr dropped = plan::MakeFilter(bound.plan, plan::MakeCall("not", {bound.rules.IsKept()}));
  const plan::PlanPtr expected = view::WithTypes(view::ExplainRejection(bound, dropped), schema);
  const plan::PlanPtr stored = view::ReadRejects(lake, view.place, bound.schema, record.rejects.value());
  const std::string diff =
      CompareRows(SortedRows(lake.engine(), {.plan = expected, .clock_micros = record.clock_micros}),
                  SortedRows(lake.engine(), {.plan = stored}), schema, 0);
  return diff.empty() ? "" : fmt::format("the rejected rows of {} differ:\n{}", view.name.ToString(), diff);
}

}  // namespace

std::string CompareWithRecompute(lake::Lake& lake, const lake::ObjectName& view) {
  lake::Catalog catalog(lake);
  const lake::ObjectPtr stored = catalog.GetView(view);
  const view::BoundView bound = view::BindStoredView(catalog, *stored);
  const std::optional<lake::Record> record = lake::ReadRecord(*stored->RequireSnapshot());
  if (!record) return view.ToString() + " has no record of its refresh";
  // A table that only appends has no query to compute again, so its tests spell out its rows.
  if (bound.volatility == plan::Volatility::kRandom || bound.appends()) return {};

  plan::PlanPtr kept = bound.plan;
  for (const engine::RowCheck& check : bound.rules.checks) {
    if (check.action != MismatchAction::kWarn) kept = plan::MakeFilter(kept, check.predicate);
  }
  kept = plan::MakeSelection(kept, bound.columns());
  // A view's plan is repeatable, so even sums of doubles must match to the last digit.
  const engine::Query query{.plan = kept, .clock_micros = record->clock_micros};
  const Lines rows = SortedRows(lake.engine(), {.plan = plan::MakeScan(stored->rows)});
  if (const std::string diff = CompareRows(SortedRows(lake.engine(), query), rows, bound.schema, 0); !diff.empty()) {
    return fmt::format("{} differs from a recompute of its query:\n{}", view.ToString(), diff);
  }
  if (const std::string diff = CompareWithoutOptimizer(query, rows, bound.schema); !diff.empty()) {
    return fmt::format("{} differs from its query with DuckDB's optimiser off:\n{}", view.ToString(), diff);
  }
  return CompareTotals(lake, bound, *record) + CompareRejects(lake, *stored, bound, *record);
}

}  // namespace mlv::runner
