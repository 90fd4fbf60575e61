#pragma once

#include <span>
#include <string>
#include <vector>

#include "delta/pruning.h"
#include "duck/database.h"
#include "engine/sources.h"

namespace mlv::engine {

/// A DuckDB SELECT, to be put in parentheses, with exactly the source's columns under their names and with the types
/// of duck::TypeName. It may call functions that this registers in `database`, and is valid while `source` exists.
///
/// Files that cannot hold a row meeting all `conditions` are left out. The caller must still filter the rows.
std::string DeltaScanSql(const DeltaSource& source, duck::Database& database,
                         std::span<const delta::Condition> conditions = {});

/// Puts positions among a source's columns in the order that ScanOfFilesSql needs.
std::vector<size_t> InScanOrder(const DeltaSource& source, std::vector<size_t> columns);

/// Reads only the files at these positions among the source's, and gives only `columns`, under no fixed names. For no
/// columns it gives a constant.
std::string ScanOfFilesSql(const DeltaSource& source, std::span<const size_t> positions,
                           std::span<const size_t> columns, duck::Database& database);

}  // namespace mlv::engine
