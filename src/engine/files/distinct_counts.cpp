#include "engine/files/distinct_counts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "duck/database.h"
#include "duck/quoting.h"

namespace mlv::engine {
namespace {

/// Power BI loads fewer rows at once, whatever their order.
constexpr int64_t kFewestSortedRows = 100'000;

/// Returns the distinct count above which a column of `rows` rows counts as nearly unique.
int64_t MostRepeatingValues(int64_t rows) { return rows * 4 / 5; }

}  // namespace

DistinctCounts::DistinctCounts(duck::Connection& connection, const std::string& select_sql, const Schema& columns,
                               int64_t rows)
    : rows_(rows) {
  std::vector<std::string> items;
  for (size_t index = 0; index < columns.size() && rows >= kFewestSortedRows; ++index) {
    if (columns[index].type.IsNested()) continue;
    counts_.emplace_back(0, index);
    // NULL makes runs as a value does.
    items.push_back(fmt::format("approx_count_distinct({0}) + CAST(count({0}) < count(*) AS BIGINT)",
                                duck::Identifier(columns[index].name)));
  }
  if (items.empty()) return;
  const Row values = connection.Query(fmt::format("SELECT {} FROM ({})", fmt::join(items, ", "), select_sql)).at(0);
  for (size_t index = 0; index < counts_.size(); ++index) counts_[index].first = values[index].integer();
  std::ranges::sort(counts_);
}

std::vector<size_t> DistinctCounts::SortColumns() const {
  // A column with fewer rows for each value has no long runs in any order.
  constexpr int64_t kRowsPerValue = 64;
  constexpr size_t kMostColumns = 8;
  std::vector<size_t> chosen;
  for (const auto& [count, column] : counts_) {
    if (count > 1 && count <= rows_ / kRowsPerValue && chosen.size() < kMostColumns) chosen.push_back(column);
  }
  return chosen;
}

int64_t DistinctCounts::DictionaryEntries(int64_t rows_of_group) const {
  int64_t entries = kFewestSortedRows;
  for (const auto& [count, column] : counts_) {
    // The counts may be a third too low.
    if (count <= MostRepeatingValues(rows_)) entries = std::max(entries, 2 * count);
  }
  return std::min(entries, MostRepeatingValues(rows_of_group));
}

}  // namespace mlv::engine
