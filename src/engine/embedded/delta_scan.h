#pragma once

#include <span>
#include <string>
#include <vector>

#include "delta/pruning.h"
#include "duck/fwd.h"
#include "engine/sources.h"

namespace mlv::engine {

/// Returns a DuckDB SELECT of the source's columns, under their names and with the types of duck::TypeName. The SQL may
/// call functions that are registered in `database` here, and is valid while `source` exists. Files that cannot hold a
/// row meeting all `conditions` are skipped, but the caller must still filter the rows.
std::string DeltaScanSql(const DeltaSource& source, duck::Database& database,
                         std::span<const delta::Condition> conditions = {});

/// Reorders positions in the source's schema as ScanOfFilesSql requires: the row number, if any, comes first.
std::vector<size_t> InScanOrder(const DeltaSource& source, std::vector<size_t> columns);

/// Returns a SELECT that reads the files at `positions` in source.files() and outputs only `columns`, under unspecified
/// names. If `columns` is empty, it selects a constant.
std::string ScanOfFilesSql(const DeltaSource& source, std::span<const size_t> positions,
                           std::span<const size_t> columns, duck::Database& database);

}  // namespace mlv::engine
