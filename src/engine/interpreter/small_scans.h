#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "duck/fwd.h"
#include "duck/row_buffer.h"
#include "engine/sources.h"

namespace mlv::engine {

/// Appends to `rows` the live rows of the source's small files (see engine/files/small_files.h), in the given
/// `columns`. Returns the positions of the files that are left to DuckDB. These include damaged ones, so that DuckDB
/// reports them.
std::vector<size_t> ReadSmallFiles(const DeltaSource& source, std::span<const size_t> columns, duck::Database& database,
                                   duck::RowBuffer& rows);

}  // namespace mlv::engine
