#pragma once

#include <string_view>

namespace mlv::duck {

/// The passes of DuckDB's optimiser that give wrong rows for some queries, as a list for its `disabled_optimizers`.
std::string_view FaultyOptimizers();

}  // namespace mlv::duck
