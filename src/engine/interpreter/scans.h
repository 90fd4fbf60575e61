#pragma once

#include <map>
#include <optional>
#include <unordered_set>
#include <vector>

#include "delta/pruning.h"
#include "engine/engine.h"
#include "engine/interpreter/rows.h"
#include "engine/interpreter/scan_cache.h"

namespace mlv::engine::interpreter {

/// The interpreter runs a plan twice. The dry run gives every table no rows, to find out before any file is read
/// whether the interpreter would decline.
enum class Pass : uint8_t { kDryRun, kRealRun };

/// Gives the rows of a query's tables, in the columns that it uses.
class Scans {
 public:
  Scans(const Query& query, const std::unordered_set<plan::ColumnId>& used, duck::Database& database, ScanCache& cache);

  /// Reads a scan's rows if they are held in memory, in an index or in small files. Otherwise returns nothing.
  std::optional<Rows> Read(const plan::PlanPtr& scan, Pass pass, Arena& arena) const;
  /// Has DuckDB run a scan for which Read gave nothing, with the filters above it. Declines if that gives many rows.
  Rows Fetch(const plan::PlanPtr& filtered_scan, Pass pass, Arena& arena) const;

 private:
  std::vector<size_t> UsedPositions(const plan::Plan& node) const;
  std::optional<Rows> ReadFiles(const plan::Plan& node, const DeltaSource& source, Pass pass, Arena& arena) const;

  const Query& query_;
  const std::unordered_set<plan::ColumnId>& used_;
  duck::Database& database_;
  ScanCache& cache_;
  std::map<const plan::Plan*, std::vector<delta::Condition>> conditions_;
};

}  // namespace mlv::engine::interpreter
