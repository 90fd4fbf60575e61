#pragma once

#include <cstdint>
#include <vector>

#include "formats/csv/layout.h"
#include "formats/text_feed.h"
#include "formats/values/column_profile.h"

namespace mlv::formats {

/// What the first reading of a file finds.
struct CsvSurvey {
  Layout layout;
  /// One for each of the layout's names.
  std::vector<ColumnProfile> profiles;
  std::vector<Piece> pieces;
  int64_t rows = 0;
};

/// Throws kInvalidFile for the first malformed row, unless the options keep such rows, and for a row that has two
/// readings. `file` is for the pieces.
CsvSurvey SurveyCsv(const CsvHead& head, size_t file, const DateReader& dates);

}  // namespace mlv::formats
