#pragma once

#include <functional>

#include "duck/database.h"
#include "engine/engine.h"
#include "engine/interpreter/scan_cache.h"

// An increment is a few dozen queries over some thousand rows each. DuckDB takes longer to parse, plan and set up such
// a query than to compute it. So the interpreter runs the plan as it stands, on one thread, with the same kernels.
namespace mlv::engine {

/// Passes on all rows of the query as one batch, of any size, and returns true.
///
/// It returns false, having passed on nothing, if the query has many rows, uses something that the interpreter lacks,
/// or raises an error. DuckDB must then run it, so errors have one source.
bool Interpret(const Query& query, duck::Database& database, ScanCache& cache,
               const std::function<void(const duck::Batch&)>& consume);

}  // namespace mlv::engine
