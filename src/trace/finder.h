#pragma once

#include <string>
#include <vector>

#include "engine/engine.h"
#include "plan/volatility.h"
#include "refresh/workspaces.h"

namespace mlv::trace {

/// Finds rows by their values, with the same lookups that incremental refreshes use.
class Finder {
 public:
  Finder(engine::Engine& engine, int64_t clock_micros) : engine_(engine), clock_micros_(clock_micros) {}

  engine::Engine& engine() const { return engine_; }
  engine::Query QueryOf(plan::PlanPtr rows) const { return {.plan = std::move(rows), .clock_micros = clock_micros_}; }
  incremental::Workspace& workspace() { return workspace_; }

  /// Computes the rows now. Returns null if there are none, or if `rows` is null.
  plan::PlanPtr Hold(const plan::PlanPtr& rows);
  int64_t Count(const plan::PlanPtr& rows);
  std::vector<Row> Read(const plan::PlanPtr& rows) { return workspace_.Read(rows); }

  /// Returns the `rows` whose `targets` equal the `sources` of some `wanted` row. NULL equals NULL.
  plan::PlanPtr Matching(const plan::PlanPtr& rows, const plan::Expressions& targets, const plan::PlanPtr& wanted,
                         const plan::Expressions& sources);
  /// Returns the `rows` that equal some `wanted` row in all the columns that both have, by name.
  plan::PlanPtr MatchingByName(const plan::PlanPtr& rows, const plan::PlanPtr& wanted);

 private:
  /// A workspace that uses existing indexes, and builds none.
  struct Workspace final : refresh::EngineWorkspace {
    using EngineWorkspace::EngineWorkspace;
    bool lookups_recur() const override { return false; }
  };

  engine::Engine& engine_;
  int64_t clock_micros_;
  Workspace workspace_{engine_, clock_micros_};
};

/// Returns an expression that can be compared in place of `value`, which may be a map or another nested value.
plan::ExpressionPtr Comparable(const plan::ExpressionPtr& value);
/// Returns the columns of `rows` whose names `others` has too.
Schema SharedColumns(const plan::PlanPtr& rows, const plan::PlanPtr& others);
/// Gives the first columns of `rows` the ids and names of `columns`, and drops the rest.
plan::PlanPtr Renamed(const plan::PlanPtr& rows, const plan::Columns& columns);
/// Returns the UNION ALL of both plans, by position. Either may be null.
plan::PlanPtr UnionAll(const plan::PlanPtr& first, const plan::PlanPtr& second);
/// Returns the `rows` that equal no row of `others`, by position. `others` may be null.
plan::PlanPtr Without(const plan::PlanPtr& rows, const plan::PlanPtr& others);

/// Returns the columns, in any node of the query, whose volatility is `least` or more. They cannot identify a row.
std::set<plan::ColumnId> FindVolatileColumns(const plan::PlanPtr& query, plan::Volatility least);
/// Returns the query without its columns that read the clock or are random.
plan::PlanPtr WithoutVolatileColumns(const plan::PlanPtr& query);

/// Scans a Delta table, with each row's address in two extra columns at the end. Returns null for any other table.
plan::PlanPtr ScanWithAddresses(const plan::Table& table);
plan::PlanPtr WithoutAddresses(const plan::PlanPtr& rows);
plan::PlanPtr OnlyAddresses(const plan::PlanPtr& rows);
/// Returns the union of two sets of rows with addresses, in which each address appears once. Either may be null.
plan::PlanPtr MergeByAddress(const plan::PlanPtr& first, const plan::PlanPtr& second);

}  // namespace mlv::trace
