#pragma once

#include <vector>

#include "formats/input.h"
#include "ingest/folder/file_columns.h"
#include "ingest/folder/folder_change.h"
#include "ingest/folder/untyped.h"

namespace mlv::ingest {

/// The rows of the files that a change ingests, checked and given types, but not yet stored.
struct NewRows {
  /// The inspected files. Their rows have the columns of `schema`.
  formats::Input input;
  /// The columns that the view's ingested rows will have, including the path.
  Schema schema;
  /// The columns of each CSV or Parquet file that has rows.
  std::vector<ColumnsOfFile> file_columns;
  /// The columns and fields that hold no value in any earlier row.
  PartPaths untyped_before;
};

/// Inspects the files in `change.to_take`. Throws as InspectInput does.
NewRows InspectNewRows(lake::Lake& lake, const FolderChange& change);

}  // namespace mlv::ingest
