#pragma once

#include "duck/database.h"
#include "engine/engine.h"

namespace mlv::engine {

/// The same query with its inner joins in an order that keeps the rows on the way few. It may run small queries to
/// measure the joins' keys. DuckDB's own order takes every key of a Parquet file for unique, so it may well start by
/// joining two large tables on a column with five values.
Query OrderJoins(const Query& query, duck::Database& database);

}  // namespace mlv::engine
