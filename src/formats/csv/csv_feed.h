#pragma once

#include <optional>
#include <vector>

#include "formats/csv/layout.h"
#include "formats/text_feed.h"
#include "formats/values/value_reader.h"

namespace mlv::formats {

/// Where a file has one of the input's columns.
struct CsvField {
  static constexpr size_t kAbsent = SIZE_MAX;

  size_t index = kAbsent;
  Spelling spelling;
};

struct CsvFile {
  Layout layout;
  /// The field of each column of the input, in the input's order.
  std::vector<CsvField> fields;
};

/// How the fields of the surveyed files map to the input's columns.
struct CsvMapping {
  std::vector<CsvFile> files;
  /// The positions of the two extra columns that ReadOptions may name.
  std::optional<size_t> corrupt_column;
  std::optional<size_t> rescued_column;
};

CursorFactory MakeCsvCursorFactory(CsvMapping mapping);

}  // namespace mlv::formats
