#pragma once

#include <vector>

#include "ingest/folder/file_columns.h"
#include "ingest/folder/folder_change.h"
#include "ingest/folder/untyped.h"
#include "ingest/input.h"

namespace mlv::ingest {

/// The rows of the files that a change takes, checked and given types, but not yet stored.
struct NewRows {
  /// Its rows have the columns of `schema`.
  Input input;
  /// The columns that the view's copy will have, with the path.
  Schema schema;
  /// Of the CSV and Parquet files that have rows.
  std::vector<ColumnsOfFile> file_columns;
  /// The parts of the earlier rows that hold no value.
  PartPaths untyped_before;
};

/// Throws as InspectInput does.
NewRows InspectNewRows(lake::Lake& lake, const FolderChange& change);

}  // namespace mlv::ingest
