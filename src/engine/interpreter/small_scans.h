#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "duck/database.h"
#include "duck/row_buffer.h"
#include "engine/sources.h"

namespace mlv::engine {

/// Appends these columns of the live rows of the source's small files (see engine/files/small_files.h). It returns the
/// positions of the files that are left to DuckDB. Damaged ones are among those, so errors have one source.
std::vector<size_t> ReadSmallFiles(const DeltaSource& source, std::span<const size_t> columns, duck::Database& database,
                                   duck::RowBuffer& rows);

}  // namespace mlv::engine
