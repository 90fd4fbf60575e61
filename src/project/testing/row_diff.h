#pragma once

#include <cstddef>

#include "project/testing/rows.h"
#include "refresh/verify.h"

namespace mlv::project::testing {

/// The largest number of missing rows, and of unexpected rows, that a RowDiff keeps as examples.
inline constexpr size_t kRowsShown = 20;

struct RowDiff {
  Schema columns;
  refresh::UnmatchedRows missing;
  refresh::UnmatchedRows unexpected;

  bool empty() const { return missing.count == 0 && unexpected.count == 0; }
};

/// Compares two bags of rows that have the same columns. The examples are sorted.
RowDiff CompareRows(Rows expected, Rows actual);

/// Whether two values are equal for a test: NULL matches NULL, and DOUBLEs match if they agree to 14 digits. The
/// entries of maps must be sorted, as they are in a RowDiff.
bool ValuesMatch(const Value& left, const Value& right, const DataType& type);

/// Orders rows column by column, as Spark orders values.
bool ComesBefore(const Row& left, const Row& right);

}  // namespace mlv::project::testing
