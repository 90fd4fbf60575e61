#pragma once

#include <span>
#include <vector>

#include "base/value.h"
#include "lake/files/file_query.h"

namespace mlv::lake {

/// The columns that folders such as `year=2024` give to the rows of files.
struct FolderPartitions {
  Schema columns;
  /// A row for each file, with its values as text.
  std::vector<Row> values;
};

/// A column keeps the type that it has among the `earlier` ones, or a wider one. Throws kInvalidFile for a folder whose
/// value does not fit that.
FolderPartitions FindPartitions(const FileQuery& query, std::span<const FoundFile> files, const Schema& earlier);

}  // namespace mlv::lake
