#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "incremental/change.h"
#include "refresh/refresh_plan.h"

// The second step of a refresh.
namespace mlv::refresh {

/// The view's new rows, in files that no commit names yet.
struct StagedRows {
  /// The transaction that adds and removes the view's files. Unless it commits, it deletes the new files again.
  std::unique_ptr<write::StagedCommit> commit;
  /// The outcome of writing the inserted rows. If one of them broke a FAIL constraint, the step stopped there.
  engine::WriteResult written;
  /// The net change of the view's query, before its constraints. A rebuild inserts every row.
  incremental::Change change;
  int64_t rows_deleted = 0;
  std::vector<lake::StoredPartials> partials;
  std::vector<std::string> advice;
};

/// Writes the view's rows as the plan's policy says, and tests each against the row constraints while doing so. An
/// increment may throw RebuildIsCheaper, or kNotIncremental if a row that it should delete is not in the view.
StagedRows Compute(lake::Lake& lake, const RefreshPlan& plan);

}  // namespace mlv::refresh
