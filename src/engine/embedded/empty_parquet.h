#pragma once

#include <optional>
#include <string>

#include "duck/fwd.h"

namespace mlv::engine {

/// Returns the path of a Parquet file without rows, valid within this process. The file is in memory, so a query needs
/// no folder to write to, and a kill leaves nothing behind. Returns nothing if the system has no memfd or /proc.
const std::optional<std::string>& EmptyParquetPath(duck::Database& database);

}  // namespace mlv::engine
