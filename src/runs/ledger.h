#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lake/fwd.h"
#include "lake/run.h"

// The history of runs, in the two tables of lake/ledger_tables.h. It holds no values of rows.
namespace mlv::runs {

/// Adds runs to both tables, in one commit to each, even if this thread's work was cancelled. Returns the warnings of
/// the tables' upkeep.
std::vector<std::string> AppendRuns(lake::Lake& lake, std::span<const lake::RunResult> results);
/// Adds a run only to the tables that do not have it yet.
void CompleteRun(lake::Lake& lake, const lake::RunResult& run);

/// A row of dbo.sys_runs.
struct RunSummary {
  std::string run_id;
  lake::RunOrigin origin;
  lake::Status status = lake::Status::kCompleted;
  int64_t started_micros = 0;
  int64_t duration_ms = 0;
  int64_t views_refreshed = 0;
  int64_t views_unchanged = 0;
  int64_t views_failed = 0;
  int64_t views_skipped = 0;  // This includes cancelled views.
  int64_t rows_processed = 0;
  int64_t rows_dropped = 0;
  int64_t warnings = 0;  // This includes the warnings of the run's views.
};

RunSummary Summarize(const lake::RunResult& run);

/// Returns up to `limit` runs, newest first. They can be restricted to those started before an instant, or by status.
std::vector<RunSummary> ReadRuns(lake::Lake& lake, int64_t limit, std::optional<int64_t> before_micros = {},
                                 std::optional<lake::Status> status = {});

/// Returns the one run whose id starts with `id`. Throws kRunNotFound if there is none, or more than one.
lake::RunResult ReadRun(lake::Lake& lake, std::string_view id);

/// A row of dbo.sys_dq_metrics.
struct ViewEntry {
  std::string run_id;
  lake::ViewResult view;
};

/// Returns the latest refreshes of one view or task, newest first.
std::vector<ViewEntry> ReadRefreshesOf(lake::Lake& lake, const lake::ObjectName& view, int64_t limit);

/// Returns the refreshes that failed in these runs, oldest first.
std::vector<ViewEntry> ReadFailuresOf(lake::Lake& lake, std::vector<std::string> run_ids);

}  // namespace mlv::runs
