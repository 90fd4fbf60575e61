#pragma once

#include <string>

#include "base/thresholds.h"

namespace mlv::duck {

struct DatabaseOptions {
  int threads = 0;           // 0: one for each core.
  std::string memory_limit;  // Such as "2GB"; empty: DuckDB's default.
  std::string spill_limit;   // Empty: half of the space that is free in the temporary folder.
  /// Whether DuckDB caches Parquet footers. They stay in memory even after the file is deleted, so this suits only a
  /// short-lived process.
  bool caches_footers = true;
  /// Tests turn DuckDB's optimiser off, for a second opinion on a result.
  bool optimizes = true;
  /// Tests set this to make the interpreter try every query, and not only the steps of increments.
  bool interprets_all = false;
  /// The folder that holds the indexes. If empty, they are in the user's cache folder.
  std::string index_folder;
  /// The thresholds for the engines that compute on this database.
  Thresholds thresholds;
};

}  // namespace mlv::duck
