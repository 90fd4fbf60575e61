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

/// Finds the partition values of the files, and infers their types. A column keeps its type in `earlier`, or gets a
/// wider one. Throws kInvalidFile for a folder whose value fits no such type.
FolderPartitions FindPartitions(const FileQuery& query, std::span<const FoundFile> files, const Schema& earlier);

}  // namespace mlv::lake
