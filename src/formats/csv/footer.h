#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "formats/csv/layout.h"
#include "formats/values/column_profile.h"

// The rows that reports and spreadsheets add to a table: totals, and remarks below it. As data, they would double each
// sum or turn a column into text. Leaving them out unasked could lose a row, so the user decides.
namespace mlv::formats {

/// `text` without its last `count` lines that hold more than blanks and delimiters.
std::string_view WithoutLastLines(std::string_view text, size_t count);

/// How many rows at the end of a file are examined.
inline constexpr size_t kLastRowsExamined = 6;

/// What the survey found in the well-formed rows of a file.
struct SurveyedRows {
  const Layout& layout;
  const std::vector<ColumnProfile>& profiles;
  int64_t count = 0;
  /// Where the first row starts, and the last few in order.
  size_t first = 0;
  std::vector<size_t> last;
};

/// Throws kInvalidFile, with the options that settle it, for a row that seems to be no data.
void RefuseTotalsAndRemarks(const CsvHead& head, const SurveyedRows& rows, const DateReader& dates);

}  // namespace mlv::formats
