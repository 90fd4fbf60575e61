#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/sources.h"
#include "plan/plan.h"

namespace mlv::duck {
class Database;
}

namespace mlv::engine {

/// As ScanOfFilesSql, for a scan that wants only some keys. The
/// rows of a large file come from its index, if it has one. Otherwise the scan counts towards building one, and that is
/// done here once the scans have cost as much. The SQL is valid while `wanted` exists.
std::string IndexedScanSql(const DeltaSource& source, std::vector<size_t> positions, std::span<const size_t> columns,
                           const plan::WantedKeys& wanted, duck::Database& database);

}  // namespace mlv::engine
