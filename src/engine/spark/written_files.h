#pragma once

#include <string>
#include <vector>

#include "duck/fwd.h"
#include "engine/spark/tables.h"

namespace mlv::engine::spark {

/// The files with rows that a job left in a folder, in Spark's order. Their statistics come from their footers, and
/// cover the columns `described`, which are the files' first ones.
std::vector<WrittenFile> ListWrittenFiles(const storage::Place& folder, const Schema& described,
                                          duck::Database& database);

/// Returns the paths under which DuckDB can read the files.
std::vector<std::string> PathsForQuery(const std::vector<WrittenFile>& files, duck::Database& database);

}  // namespace mlv::engine::spark
