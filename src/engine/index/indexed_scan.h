#pragma once

#include <set>
#include <span>
#include <string>

#include "delta/pruning.h"
#include "engine/sources.h"
#include "plan/plan.h"

namespace mlv::duck {
class Database;
}

namespace mlv::engine {

/// As DeltaScanSql, for a scan that wants only some keys and reads only `columns`. The other columns may be NULL. The
/// rows of a large file come from its index, if it has one. Otherwise the scan counts towards building one, and that is
/// done here once the scans have cost as much. The SQL is valid while `wanted` exists.
std::string IndexedScanSql(const DeltaSource& source, const plan::WantedKeys& wanted, const std::set<size_t>& columns,
                           std::span<const delta::Condition> conditions, duck::Database& database);

}  // namespace mlv::engine
