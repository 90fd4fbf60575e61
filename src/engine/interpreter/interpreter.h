#pragma once

#include <functional>

#include "duck/database.h"
#include "engine/engine.h"
#include "engine/interpreter/scan_cache.h"

// An increment is a few dozen queries over some thousand rows each. DuckDB takes longer to parse, plan and set up such
// a query than to compute it. So the interpreter runs the plan as it stands, on one thread, with the same kernels.
namespace mlv::engine {

/// Runs the query without DuckDB, passes all its rows to `consume` as one batch of any size, and returns true. Returns
/// false without calling `consume` if the query has many rows, uses something that the interpreter lacks, or raises an
/// error. DuckDB must then run the query, so that only DuckDB reports errors.
bool Interpret(const Query& query, duck::Database& database, ScanCache& cache,
               const std::function<void(const duck::Batch&)>& consume);

}  // namespace mlv::engine
