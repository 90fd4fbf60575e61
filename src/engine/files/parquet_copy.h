#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/data_type.h"
#include "delta/statistics.h"
#include "duck/fwd.h"

namespace mlv::engine {

/// A Parquet file that DuckDB has written.
struct CopiedFile {
  std::string path;
  int64_t size = 0;
  /// The statistics of each stored column. Nothing is known of a nested one.
  delta::FileStatistics statistics;
  /// The values of the PARTITION_BY columns, by name.
  std::map<std::string, std::string> keys;
};

/// Whether the statistics of a file have the lowest and the highest value of a column of this type.
bool KeepsBounds(const DataType& type);

/// Parses a column's minimum or maximum as DuckDB reports it. Returns NULL if the bound cannot be trusted.
Value ParseBound(const std::string& text, const DataType& type);

/// Returns the rows for a row group: `rows`, or fewer if each thread could not hold that many rows of `stored`.
int64_t AffordableRowGroup(duck::Connection& connection, int64_t rows, const Schema& stored);

/// Runs `COPY (select_sql) TO destination` with further `options`, and gives the files that have rows. `stored` are
/// the columns that go into the files.
std::vector<CopiedFile> CopyToParquet(duck::Connection& connection, const std::string& select_sql,
                                      const std::string& destination, const std::string& options, const Schema& stored);

}  // namespace mlv::engine
