#include "lake/row_differences.h"

#include <algorithm>

#include "delta/statistics.h"
#include "duck/database.h"
#include "engine/index/cell_layout.h"
#include "engine/index/index_cache.h"

namespace mlv::lake {
namespace {

bool CanBeCompared(const delta::TableChange& change, size_t column) {
  return change.is_column_stable[column] && !change.after->schema()[column].type.Contains(TypeId::kVariant);
}

/// Notes in the index cache that a view reads these columns, and returns all that views have read so far. It returns
/// none for a small table, where this would cost more than it saves.
std::set<size_t> RecallColumns(const delta::TableChange& change, const std::set<size_t>& read,
                               const duck::Database& database) {
  const delta::Snapshot& table = *change.after;
  if (delta::EstimateRows(table.files()) < database.options().thresholds.indexed_file_rows) return {};
  const std::vector<std::string> names = engine::NamesInIndexes(table);
  engine::IndexDemand demand;
  for (const size_t column : read) demand.columns.insert(names[column]);
  const engine::IndexCache cache(database, table.location());
  demand = cache.AddDemand(cache.PathOf(table, "compared"), demand);
  std::set<size_t> recalled;
  for (size_t column = 0; column < names.size(); ++column) {
    if (demand.columns.contains(names[column]) && CanBeCompared(change, column)) recalled.insert(column);
  }
  return recalled;
}

/// Chooses the columns to compare, so that one comparison may serve every view of the run. If those views' columns are
/// not known, it takes all, provided that the first view reads half of them or a second has asked for others.
std::set<size_t> ColumnsToShare(const delta::TableChange& change, const std::set<size_t>& read,
                                std::set<size_t> recalled, bool is_first) {
  recalled.insert(read.begin(), read.end());
  if (is_first && recalled.size() > read.size()) return recalled;
  std::set<size_t> all = read;
  for (size_t column = 0; column < change.after->schema().size(); ++column) {
    if (CanBeCompared(change, column)) all.insert(column);
  }
  return !is_first || 2 * read.size() >= all.size() ? all : read;
}

}  // namespace

void RowDifferences::Offer(const delta::SnapshotPtr& after, std::function<engine::RowDifference()> compute) {
  const std::scoped_lock lock(mutex_);
  offers_[after] = std::move(compute);
}

std::optional<engine::RowDifference> RowDifferences::Find(const delta::TableChange& change, const Request& request,
                                                          duck::Database& database) {
  std::unique_lock lookup(mutex_);
  Attempts& attempts = attempts_[&change];
  const auto offer = offers_.find(change.after);
  const bool is_offered = offer != offers_.end() && change.before->version() + 1 == change.after->version();
  lookup.unlock();
  const std::scoped_lock lock(attempts.mutex);
  if (is_offered && !attempts.offered) attempts.offered = offer->second();
  if (is_offered) return attempts.offered;
  const std::set<size_t> recalled = RecallColumns(change, request.columns, database);
  for (const Attempt& attempt : attempts.list) {
    if (attempt.result && std::ranges::includes(attempt.request.columns, request.columns)) return attempt.result;
  }
  attempts.rows_offered += request.rows_to_read;
  if (attempts.rows_offered < delta::EstimateRows(change.added) + delta::EstimateRows(change.removed) ||
      request.rows_to_read == 0) {
    return std::nullopt;
  }
  // A column that the view does not read, such as the time of a load, may be all that differs.
  for (const std::set<size_t>& columns :
       {ColumnsToShare(change, request.columns, recalled, attempts.list.empty()), request.columns}) {
    const auto rules_it_out = [&](const Attempt& attempt) {
      return attempt.request.most_rows >= request.most_rows &&
             std::ranges::includes(columns, attempt.request.columns) && !attempt.result;
    };
    if (std::ranges::any_of(attempts.list, rules_it_out)) continue;
    const Request made{.columns = columns, .most_rows = request.most_rows};
    std::optional<engine::RowDifference> result = engine::FindRowDifference(change, columns, made.most_rows, database);
    attempts.list.push_back({.request = made, .result = result});
    if (result) return result;
  }
  return std::nullopt;
}

}  // namespace mlv::lake
