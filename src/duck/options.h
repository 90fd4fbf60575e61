#pragma once

#include <string>

#include "base/thresholds.h"

namespace mlv::duck {

struct DatabaseOptions {
  int threads = 0;           // 0: one for each core.
  std::string memory_limit;  // Such as "2GB"; empty: DuckDB's default.
  std::string spill_limit;   // Empty: half of the space that is free in the temporary folder.
  /// The footer of every Parquet file that was read stays in memory, even once the file is deleted. That suits only a
  /// process that ends.
  bool keeps_footers = true;
  /// Tests turn DuckDB's optimiser off, for a second opinion on a result.
  bool optimizes = true;
  /// Tests have the interpreter try every query, and not only the steps of increments.
  bool interprets_all = false;
  /// The folder of the indexes. If empty, it is in the user's cache.
  std::string index_folder;
  /// For the engines that compute on this database.
  Thresholds thresholds;
};

}  // namespace mlv::duck
