#pragma once

#include <span>
#include <string>
#include <vector>

#include "duck/fwd.h"
#include "engine/sources.h"

namespace mlv::engine {

/// Reorders positions in the source's schema as ScanOfFilesSql requires: the row number, if any, comes first.
std::vector<size_t> InScanOrder(const DeltaSource& source, std::vector<size_t> columns);

/// Returns a SELECT that reads the files at `positions` in source.files() and outputs only `columns`, as p0, p1 and so
/// on, with the types of duck::TypeName. If `columns` is empty, it selects a constant. The SQL may call functions that
/// are registered in `database` here, and is valid while `source` exists.
std::string ScanOfFilesSql(const DeltaSource& source, std::span<const size_t> positions,
                           std::span<const size_t> columns, duck::Database& database);

}  // namespace mlv::engine
