#pragma once

#include <cstdint>
#include <string>

namespace mlv::duck {

/// Adds Parquet's `encoding_stats` to the footer of a local file that DuckDB has written, and gives the file's size.
/// DuckDB 1.5 leaves them out, and without them Direct Lake cannot tell that a column is all dictionary, so it hashes
/// every value. A file that has them stays as it is. Throws kStorage.
int64_t AddEncodingStats(const std::string& path);

}  // namespace mlv::duck
