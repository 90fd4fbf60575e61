#pragma once

#include <string>
#include <vector>

#include "engine/engine.h"
#include "plan/volatility.h"
#include "refresh/workspaces.h"

namespace mlv::trace {

/// Finds rows by their values, with the look-ups that increments use.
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

  /// The rows in which `targets` have the values that `sources` have in one of the `wanted` rows. NULL equals NULL.
  plan::PlanPtr Matching(const plan::PlanPtr& rows, const plan::Expressions& targets, const plan::PlanPtr& wanted,
                         const plan::Expressions& sources);
  /// The rows that equal a wanted one in the columns whose names both have.
  plan::PlanPtr Alike(const plan::PlanPtr& rows, const plan::PlanPtr& wanted);

 private:
  /// It uses the indexes that there are, and builds none.
  struct Workspace final : refresh::EngineWorkspace {
    using EngineWorkspace::EngineWorkspace;
    bool lookups_recur() const override { return false; }
  };

  engine::Engine& engine_;
  int64_t clock_micros_;
  Workspace workspace_{engine_, clock_micros_};
};

/// A form of the value that can be compared, which a map cannot.
plan::ExpressionPtr Comparable(const plan::ExpressionPtr& value);
/// The plan's first columns, under the ids and names of others.
plan::PlanPtr Renamed(const plan::PlanPtr& rows, const plan::Columns& columns);
/// The rows of both, by position. Either may be null.
plan::PlanPtr Together(const plan::PlanPtr& first, const plan::PlanPtr& second);
/// The rows that equal none of `others`, by position.
plan::PlanPtr Without(const plan::PlanPtr& rows, const plan::PlanPtr& others);

/// The columns, of any node, that are at least so volatile. They cannot find a row again.
std::set<plan::ColumnId> FindVolatileColumns(const plan::PlanPtr& query, plan::Volatility least);
/// The query without its columns that read the clock or are random.
plan::PlanPtr WithoutVolatileColumns(const plan::PlanPtr& query);

/// The rows of a Delta table, followed by the two columns of their address. Null for any other table.
plan::PlanPtr ScanWithAddresses(const plan::Table& table);
plan::PlanPtr WithoutAddresses(const plan::PlanPtr& rows);
plan::PlanPtr OnlyAddresses(const plan::PlanPtr& rows);
/// The rows of both, with each address once. Either may be null.
plan::PlanPtr MergeByAddress(const plan::PlanPtr& first, const plan::PlanPtr& second);

}  // namespace mlv::trace
