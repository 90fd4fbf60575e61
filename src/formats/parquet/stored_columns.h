#pragma once

#include <set>
#include <string>
#include <vector>

#include "formats/inspection.h"

namespace mlv::formats {

/// Parquet files that declare the same fields.
struct StoredGroup {
  std::vector<const DataFile*> files;
  /// The files' columns. A column or field that they declare to be always NULL has the type of NULL.
  Schema columns;
  /// The names of the columns that have times in nanoseconds, at any depth.
  std::set<std::string> nanosecond_columns;
};

/// Groups the files by their schema, reading many footers with each query. Throws kInvalidFile for a damaged file, or
/// one that would be misread.
std::vector<StoredGroup> GroupByStoredColumns(Inspection& inspection, duck::Connection& connection,
                                              const std::vector<DataFile>& files);

}  // namespace mlv::formats
