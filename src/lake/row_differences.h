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

/// The rows that really differ in the rewritten files of tables. They are found once, for all views that ask. Safe to
/// share between threads.
class RowDifferences {
 public:
  struct Request {
    /// The columns that the view reads. The answer may be for more.
    std::set<size_t> columns;
    /// If more rows than this differ, there is no answer.
    int64_t most_rows = 0;
    /// How many rows it is worth reading for this view. The files are compared once that is enough for all views so
    /// far.
    int64_t rows_to_read = 0;
  };

  /// A refresh knows how it has changed its view, and so spares the view's dependants reading scattered rows. `after`
  /// is the snapshot of its commit. `compute` is called when the first of them asks.
  void Offer(const delta::SnapshotPtr& after, std::function<engine::RowDifference()> compute);

  /// `change` must live as long as this does.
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
  };

  std::mutex mutex_;
  std::map<delta::SnapshotPtr, std::function<engine::RowDifference()>> offers_;
  std::map<const delta::TableChange*, Attempts> attempts_;
};

}  // namespace mlv::lake
