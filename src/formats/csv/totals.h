#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/values/column_profile.h"

// Tells a row of totals from a row of data. The row's numbers do so in any language, and its label helps where they are
// too few.
namespace mlv::formats {

/// A cell of the row in question, beside the other rows of its column.
struct ComparedCell {
  std::string text;
  ColumnProfile own;
  /// The profile of the column's other rows. Only its counts and sums are valid.
  ColumnProfile others;
  /// The numbers in the column of a few nearby rows, as read with each decimal mark.
  std::vector<double> neighbours;

  bool is_blank() const { return own.total == 0; }
  bool is_text() const { return own.texts.count > 0; }
  /// Whether the column has only numbers or only dates in the other rows.
  bool is_in_typed_column() const {
    return others.total > 0 && (others.MostNumbers() == others.total || others.MostDates() == others.total);
  }
};

struct ComparedRow {
  std::vector<ComparedCell> cells;
  int64_t other_rows = 0;
  bool is_last = false;
};

/// Whether the text is a word such as "Total" or "Summe", or ends in one.
bool IsLabelOfTotals(std::string_view text);
/// Whether any of the row's numbers is the sum of two or more others in its column.
bool HasSumOfOthers(const ComparedRow& row);

bool IsLabelledAsTotals(const ComparedRow& row);
bool LooksLikeTotals(const ComparedRow& row);

}  // namespace mlv::formats
