#pragma once

#include <string>

#include "duck/fwd.h"
#include "engine/engine.h"

namespace mlv::engine {

/// A DuckDB SELECT with the plan's columns, named by ColumnName. It may call functions that this registers.
std::string WriteQuery(const Query& query, duck::Database& database);

}  // namespace mlv::engine
