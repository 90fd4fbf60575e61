#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "duck/fwd.h"
#include "engine/sources.h"

namespace mlv::engine {

/// Where DuckDB can read each of the files, for as long as the source lives.
///
/// DuckDB would ask a cloud for one file after another on each core. So small files are fetched here, many at once or
/// from the user's cache, and it gets local copies. Of larger ones, the footers are fetched at once.
std::vector<std::string> PathsForScan(const DeltaSource& source, std::span<const delta::AddFile* const> files,
                                      duck::Database& database);

/// Returns the content of each small file, using the same local copies. An entry is empty if its file cannot be read.
std::vector<std::optional<std::string>> ReadWholeFiles(const DeltaSource& source,
                                                       std::span<const delta::AddFile* const> files,
                                                       duck::Database& database);

}  // namespace mlv::engine
