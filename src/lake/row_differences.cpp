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

std::set<size_t> CommonColumns(std::set<size_t> some, const std::set<size_t>& others) {
  std::erase_if(some, [&](size_t column) { return !others.contains(column); });
  return some;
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

/// Chooses the columns to compare, so that one comparison may serve every view of the run. It takes all once a second
/// view has asked for others, or if the table is so small that none are recalled and the first view reads half.
std::set<size_t> ColumnsToShare(const delta::TableChange& change, const std::set<size_t>& read,
                                const std::set<size_t>& recalled, bool is_first) {
  std::set<size_t> all = read;
  all.insert(recalled.begin(), recalled.end());
  if (is_first && !recalled.empty()) return all;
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
  if (attempts.RuleOut(request.columns, request.most_rows)) return std::nullopt;
  const std::set<size_t> suspects = attempts.Suspects();
  // After another view's failure more rows may differ, so that the next one also holds for views with a larger budget.
  constexpr int64_t kBudgetsAfterFailure = 4;
  const int64_t most_rows = request.most_rows * (suspects.empty() ? 1 : kBudgetsAfterFailure);
  const auto compare = [&](const std::set<size_t>& columns) -> std::optional<engine::RowDifference> {
    if (attempts.RuleOut(columns, request.most_rows)) return std::nullopt;
    const Request made{.columns = columns, .most_rows = most_rows};
    std::optional<engine::RowDifference> result = engine::FindRowDifference(change, columns, most_rows, database);
    attempts.list.push_back({.request = made, .result = result});
    return result;
  };
  // If the suspects that this view reads differ too much by themselves, that rules out every view that reads them.
  const std::set<size_t> read_suspects = CommonColumns(suspects, request.columns);
  if (!read_suspects.empty() && read_suspects != request.columns && !compare(read_suspects)) return std::nullopt;
  if (suspects.empty()) {
    if (auto shared = compare(ColumnsToShare(change, request.columns, recalled, attempts.list.empty()))) return shared;
  }
  // A column that the view does not read, such as the time of a load, may be all that differs.
  return compare(request.columns);
}

bool RowDifferences::Attempts::RuleOut(const std::set<size_t>& columns, int64_t most_rows) const {
  return std::ranges::any_of(list, [&](const Attempt& attempt) {
    return !attempt.result && attempt.request.most_rows >= most_rows &&
           std::ranges::includes(columns, attempt.request.columns);
  });
}

std::set<size_t> RowDifferences::Attempts::Suspects() const {
  std::optional<std::set<size_t>> suspects;
  std::set<size_t> cleared;
  for (const auto& [request, result] : list) {
    if (result) {
      cleared.insert(request.columns.begin(), request.columns.end());
    } else {
      suspects = CommonColumns(suspects.value_or(request.columns), request.columns);
    }
  }
  if (!suspects) return {};
  std::erase_if(*suspects, [&](size_t column) { return cleared.contains(column); });
  return *suspects;
}

}  // namespace mlv::lake
