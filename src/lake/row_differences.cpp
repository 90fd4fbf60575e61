#include "lake/row_differences.h"

#include <algorithm>

namespace mlv::lake {
namespace {

/// Comparing all columns gives an answer for every view, and is worth it to one that reads half of them anyway.
std::set<size_t> ColumnsToShare(const delta::TableChange& change, const std::set<size_t>& read) {
  std::set<size_t> all = read;
  const Schema& schema = change.after->schema();
  for (size_t column = 0; column < schema.size(); ++column) {
    if (change.is_column_stable[column] && !schema[column].type.Contains(TypeId::kVariant)) all.insert(column);
  }
  return 2 * read.size() >= all.size() ? all : read;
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
  for (const Attempt& attempt : attempts.list) {
    if (attempt.result && std::ranges::includes(attempt.request.columns, request.columns)) return attempt.result;
  }
  if (!request.may_read) return std::nullopt;
  // A column that the view does not read, such as the time of a load, may be all that differs.
  for (const std::set<size_t>& columns : {ColumnsToShare(change, request.columns), request.columns}) {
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
