#pragma once

#include <string_view>

namespace mlv::duck {

/// Returns the passes of DuckDB's optimiser that can give wrong rows, as a value for its `disabled_optimizers`.
std::string_view FaultyOptimizers();

}  // namespace mlv::duck
