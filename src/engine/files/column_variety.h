#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "base/data_type.h"
#include "duck/database.h"

namespace mlv::engine {

/// About how many values each column of some rows has, and how the rows are therefore best stored for Direct Lake.
class ColumnVariety {
 public:
  /// Reads the `rows` rows of the query once, unless they are few.
  ColumnVariety(duck::Connection& connection, const std::string& select_sql, const Schema& columns, int64_t rows);

  /// The positions of the columns by which to sort, so that equal values form long runs. A column breaks the runs of
  /// all that follow it, so those with the fewest values come first. None for few rows.
  std::vector<size_t> SortColumns() const;

  /// The size of a dictionary that holds any column but a nearly unique one. DuckDB fills a dictionary before it gives
  /// it up, so a larger one would only cost time.
  int64_t DictionaryEntries(int64_t rows_of_group) const;

 private:
  int64_t rows_;
  /// The count and the position of each column that is not nested, in ascending order.
  std::vector<std::pair<int64_t, size_t>> counts_;
};

}  // namespace mlv::engine
