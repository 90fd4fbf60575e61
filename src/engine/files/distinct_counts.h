#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "base/data_type.h"
#include "duck/fwd.h"

namespace mlv::engine {

/// Estimates the distinct values of each column, and from them chooses a sort order and dictionary size for Direct
/// Lake.
class DistinctCounts {
 public:
  /// Runs the query, which has `rows` rows, once to count distinct values. A small result is not measured.
  DistinctCounts(duck::Connection& connection, const std::string& select_sql, const Schema& columns, int64_t rows);

  /// Returns the positions of the columns by which to sort, so that equal values form long runs. A column breaks the
  /// runs of all that follow it, so those with the fewest values come first. A small result is not sorted.
  std::vector<size_t> SortColumns() const;

  /// The size of a dictionary that holds any column but a nearly unique one. DuckDB fills a dictionary before it gives
  /// it up, so a larger one would only cost time.
  int64_t DictionaryEntries(int64_t rows_of_group) const;

 private:
  int64_t rows_;
  /// The distinct count and the position of each column that is not nested, in ascending order of count.
  std::vector<std::pair<int64_t, size_t>> counts_;
};

}  // namespace mlv::engine
