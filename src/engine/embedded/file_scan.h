#pragma once

#include <span>
#include <string>

#include "engine/file_source.h"

namespace mlv::engine {

/// A DuckDB SELECT with exactly the source's columns, in order, each of the type that duck::TypeName gives.
std::string FileScanSql(const FileSource& source);

/// Returns the paths as a SQL list with their wildcards escaped, since DuckDB takes every path for a glob pattern.
std::string ExactFileList(std::span<const std::string> paths);

/// A DuckDB table function that gives the columns of Parquet files as they are stored.
std::string ReadParquetSql(const FileGroup& group);
/// Returns ReadParquetSql with the columns renamed c0, c1 and so on. A query may also select file_index and
/// file_row_number.
std::string NumberedParquetSql(const FileGroup& group);
/// Returns a DuckDB table function that lists the fields which the files declare, in depth-first order.
std::string ParquetSchemaSql(const FileGroup& group);

}  // namespace mlv::engine
