#pragma once

#include "base/error.h"
#include "duck/fwd.h"
#include "plan/plan.h"

namespace mlv::engine {

/// DuckDB does not say in which Parquet file it met a damaged page. If a plan failed with such an `error`, this reads
/// its tables' files one by one, and throws kInvalidFile for the first that cannot be read. Otherwise it returns.
void BlameDamagedFile(const Error& error, const plan::PlanPtr& plan, duck::Database& database);

}  // namespace mlv::engine
