#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "delta/changes.h"
#include "engine/embedded/row_difference.h"

namespace mlv::lake {

/// A cache of the rows that really differ in the rewritten files of tables, so that they are found once for all views
/// that ask. Safe to share between threads.
class RowDifferences {
 public:
  struct Request {
    /// The columns that the view reads. The answer may compare more.
    std::set<size_t> columns;
    /// If more rows than this differ, there is no answer.
    int64_t most_rows = 0;
    /// The number of rows that it is worth reading for this view. The files are compared once the sum of this budget,
    /// over all views that have asked, covers them.
    int64_t rows_to_read = 0;
  };

  /// Lets a refresh supply the change that it made to its view, so that the view's dependants need not compare files.
  /// `after` is the snapshot of its commit. `compute` is called when the first dependant asks.
  void Offer(const delta::SnapshotPtr& after, std::function<engine::RowDifference()> compute);

  /// Returns the rows that differ, or nothing if they are too many or too dear to find. `change` must live as long as
  /// this cache.
  std::optional<engine::RowDifference> Find(const delta::TableChange& change, const Request& request,
                                            duck::Database& database);

 private:
  struct Attempt {
    Request request;
    std::optional<engine::RowDifference> result;
  };
  struct Attempts {
    /// A view that asks while another is comparing waits for that answer.
    std::mutex mutex;
    std::optional<engine::RowDifference> offered;
    std::vector<Attempt> list;
    int64_t rows_offered = 0;

    /// Whether a failed comparison proves that more than `most_rows` differ in these columns.
    bool RuleOut(const std::set<size_t>& columns, int64_t most_rows) const;
    /// Returns the columns that are likely to differ in many rows: those of every failure and of no success.
    std::set<size_t> Suspects() const;
  };

  std::mutex mutex_;
  std::map<delta::SnapshotPtr, std::function<engine::RowDifference()>> offers_;
  std::map<const delta::TableChange*, Attempts> attempts_;
};

}  // namespace mlv::lake
