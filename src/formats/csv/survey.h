#pragma once

#include <cstdint>
#include <vector>

#include "formats/csv/layout.h"
#include "formats/text_feed.h"
#include "formats/values/column_profile.h"

namespace mlv::formats {

/// What the first pass over a CSV file finds.
struct CsvSurvey {
  Layout layout;
  /// A profile for each of the layout's names.
  std::vector<ColumnProfile> profiles;
  std::vector<Piece> pieces;
  int64_t rows = 0;
};

/// Makes the first pass. Throws kInvalidFile for the first malformed row, unless the options keep such rows, and for an
/// ambiguous row. `file` is the file's index, which the pieces get.
CsvSurvey SurveyCsv(const CsvContext& csv, size_t file);

}  // namespace mlv::formats
