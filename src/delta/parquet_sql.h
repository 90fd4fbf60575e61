#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/data_type.h"

namespace mlv::delta {

/// A column to read from Parquet files. A file that lacks it gives NULL, and one with a narrower type is widened.
struct ParquetColumn {
  /// SQL for the column's name in the files.
  std::string identifier;
  DataType type;
};

/// Returns the glob pattern that matches only `path`. DuckDB treats every path as a pattern.
std::string EscapeWildcards(std::string_view path);

/// Returns a call of DuckDB's read_parquet, with the defaults that misread Delta files turned off. The columns are
/// named c0, c1 and so on, so that they cannot hide file_index and file_row_number. `options` are further arguments.
std::string ReadParquetSql(std::span<const std::string> paths, std::span<const ParquetColumn> columns,
                           const std::string& options = {});

/// Returns the columns of `schema`, to be matched in the files by name.
std::vector<ParquetColumn> ColumnsByName(const Schema& schema);

}  // namespace mlv::delta
