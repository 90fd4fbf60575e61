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

/// DuckDB takes every path for a pattern. This is the pattern that matches only `path`.
std::string EscapeWildcards(std::string_view path);

/// A call of DuckDB's read_parquet, without its defaults that misread Delta's files. It gives the columns as c0, c1
/// and so on, which cannot hide its own file_index and file_row_number. `options` are further arguments.
std::string ReadParquetSql(std::span<const std::string> paths, std::span<const ParquetColumn> columns,
                           const std::string& options = {});

/// The columns of `schema`, found by name.
std::vector<ParquetColumn> ColumnsByName(const Schema& schema);

}  // namespace mlv::delta
