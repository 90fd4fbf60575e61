#pragma once

#include <span>

#include "base/data_type.h"
#include "duck/fwd.h"
#include "engine/files/parquet_copy.h"

namespace mlv::engine {

/// Throws kDeltaConstraint if the files have a NULL, at any depth, where their columns allow none. It reads a column
/// only if its statistics have no null count.
void CheckNotNull(duck::Connection& connection, std::span<const CopiedFile> files, const Schema& stored);

/// Throws the error for `rows` rows that break a column's NOT NULL.
[[noreturn]] void ThrowNullInColumn(const Field& column, int64_t rows);

}  // namespace mlv::engine
