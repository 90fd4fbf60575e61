#pragma once

#include <string>

#include "base/data_type.h"
#include "duck/fwd.h"

// DuckDB's Parquet dictionaries take -0.0 and 0.0 for one value. So a write watches for -0.0, and at the first one
// starts again without dictionaries.
namespace mlv::engine {

/// Returns SQL that gives `value`, but raises ErrorCode::kNegativeZero if the value is or holds -0.0.
std::string WatchForNegativeZero(const std::string& value, const DataType& type, duck::Database& database);

}  // namespace mlv::engine
