#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/data_type.h"
#include "formats/progress.h"
#include "formats/read_options.h"

namespace mlv::lake {
class Lake;
}  // namespace mlv::lake

namespace mlv::ingest {

enum class LoadMode { kCreate, kAppend, kReplace };

struct LoadRequest {
  /// Local files, folders or globs.
  std::vector<std::string> paths;
  /// The table's name as the user typed it, such as "bronze.orders".
  std::string table;
  LoadMode mode = LoadMode::kCreate;
  formats::ReadOptions options;
  /// The declared columns, as ParseDeclaredColumns takes them. Empty for none.
  std::string schema;
  /// Appends even the files that the table has already loaded.
  bool force = false;
  /// Treats a file as already loaded wherever that is in doubt.
  bool skips_loaded = false;
  /// Adds the columns that the files have and the table lacks.
  bool merges_schema = false;
  formats::ProgressCallback progress;
};

struct LoadResult {
  std::string table;          // "schema.table".
  Schema schema;              // The table's columns.
  bool sets_columns = false;  // Whether this load gave the table its columns, or added some.
  int64_t files_read = 0;
  int64_t rows = 0;
  int64_t version = 0;
  /// Whole sentences for the user, such as why a column of digits stayed text.
  std::vector<std::string> notes;
};

/// Writes the files' rows to a table in one commit, creating its schema if needed. On an error nothing is committed.
LoadResult Load(lake::Lake& lake, const LoadRequest& request);

}  // namespace mlv::ingest
