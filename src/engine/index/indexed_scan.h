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
  /// Null if no file's index has served.
  std::shared_ptr<const FoundRows> rows;
  /// The position in the source's schema of each of their columns.
  std::vector<size_t> columns;
};

/// Finds the wanted rows of those files that have an index, and takes these files out of `positions`. Any other large
/// file's scan counts towards building one, and that is done here once the scans have cost as much.
IndexedRows LookUpInIndexes(const DeltaSource& source, std::vector<size_t>& positions, std::span<const size_t> columns,
                            const plan::WantedKeys& wanted, duck::Database& database);

/// As ScanOfFilesSql, with that lookup. The SQL is valid while `wanted` exists.
std::string IndexedScanSql(const DeltaSource& source, std::vector<size_t> positions, std::span<const size_t> columns,
                           const plan::WantedKeys& wanted, duck::Database& database);

}  // namespace mlv::engine
