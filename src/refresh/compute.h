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
  /// The transaction that adds and removes them. Unless it commits, it deletes the files again.
  std::unique_ptr<write::StagedCommit> commit;
  /// What became of the rows that came. If one broke a rule that fails the refresh, nothing more was done.
  engine::WriteResult written;
  /// The net change of the view's query, before its constraints. A rebuild inserts every row.
  incremental::Change change;
  int64_t rows_deleted = 0;
  std::vector<lake::StoredPartials> partials;
  std::vector<std::string> advice;
};

/// Writes the view's rows by the plan's policy, and tests each against the rules on rows while doing so. An increment
/// may throw RebuildIsCheaper, or kNotIncremental if the view lacks a row that should go.
StagedRows Compute(lake::Lake& lake, const RefreshPlan& plan);

}  // namespace mlv::refresh
