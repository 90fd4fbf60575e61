#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "formats/csv/layout.h"
#include "formats/values/column_profile.h"

// Detects the rows that reports and spreadsheets add to a table: totals, and remarks below it. As data, they would
// double each sum or turn a column into text. Dropping them silently could lose a row, so the user decides.
namespace mlv::formats {

/// Returns `text` without its last `count` lines, not counting lines that hold only blanks and delimiters.
std::string_view WithoutLastLines(std::string_view text, size_t count);

/// How many rows at the end of a file are examined.
inline constexpr size_t kLastRowsExamined = 6;

/// What the survey found in the well-formed rows of a file.
struct SurveyedRows {
  const Layout& layout;
  const std::vector<ColumnProfile>& profiles;
  int64_t count = 0;
  /// The offset of the first row, and those of the last few in order.
  size_t first = 0;
  std::vector<size_t> last;
};

/// Throws kInvalidFile for a row that does not seem to be data. The hint names the options that decide the matter.
void RefuseTotalsAndRemarks(const CsvContext& csv, const SurveyedRows& rows);

}  // namespace mlv::formats
