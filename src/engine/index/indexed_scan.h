#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/index/found_rows.h"
#include "engine/sources.h"
#include "plan/plan.h"

namespace mlv::duck {
class Database;
}

namespace mlv::engine {

struct IndexedRows {
  /// The rows that were found. Null if no file had a usable index.
  std::shared_ptr<const FoundRows> rows;
  /// The position in the source's schema of each column of `rows`.
  std::vector<size_t> columns;
};

/// Looks the wanted keys up in the files that have an index, and removes those files from `positions`. The scan of any
/// other large file counts towards an index for it, which is built here once the scans have cost as much.
IndexedRows LookUpInIndexes(const DeltaSource& source, std::vector<size_t>& positions, std::span<const size_t> columns,
                            const plan::WantedKeys& wanted, duck::Database& database);

/// Returns ScanOfFilesSql, but with LookUpInIndexes in place of scans where it can. The SQL is valid while `wanted`
/// exists.
std::string IndexedScanSql(const DeltaSource& source, std::vector<size_t> positions, std::span<const size_t> columns,
                           const plan::WantedKeys& wanted, duck::Database& database);

}  // namespace mlv::engine
