#pragma once

#include "duck/fwd.h"
#include "engine/engine.h"

namespace mlv::engine {

/// Returns the query with its inner joins reordered to keep intermediate results small. It may run small queries to
/// measure the join keys. DuckDB's own optimiser takes every key of a Parquet file for unique, so it may well start by
/// joining two large tables on a column with five values.
Query OrderJoins(const Query& query, duck::Database& database);

}  // namespace mlv::engine
