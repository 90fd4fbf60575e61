#pragma once

#include <vector>

#include "formats/input.h"
#include "ingest/folder/file_columns.h"
#include "ingest/folder/folder_change.h"
#include "ingest/folder/untyped.h"

namespace mlv::ingest {

/// The rows of the files that a change takes, checked and given types, but not yet stored.
struct NewRows {
  /// Its rows have the columns of `schema`.
  formats::Input input;
  /// The columns that the view's copy will have, with the path.
  Schema schema;
  /// The columns of each CSV or Parquet file that has rows.
  std::vector<ColumnsOfFile> file_columns;
  /// The parts of the earlier rows that hold no value.
  PartPaths untyped_before;
};

/// Throws as InspectInput does.
NewRows InspectNewRows(lake::Lake& lake, const FolderChange& change);

}  // namespace mlv::ingest
