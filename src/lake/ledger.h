#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lake/lake.h"
#include "lake/run.h"

// The history of runs, in the two tables of lake/ledger_tables.h. It holds no values of rows.
namespace mlv::lake {

/// Whether the name is one that the ledger has or may need.
bool IsLedger(const ObjectName& name);
/// Throws kViewIsReadOnly for one of the ledger's names.
void RefuseLedger(const ObjectName& name);

/// Adds a run to both tables. It does so even after the lake's database was cancelled. Gives the warnings of the
/// tables' upkeep.
std::vector<std::string> AppendRun(Lake& lake, const RunResult& run);
/// As AppendRun, but only to the tables that do not have the run yet.
void CompleteRun(Lake& lake, const RunResult& run);

/// A row of dbo.sys_runs.
struct RunSummary {
  std::string run_id;
  std::string trigger;
  std::string schedule;
  bool is_atomic = false;
  std::string git_commit;
  Status status = Status::kCompleted;
  int64_t started_micros = 0;
  int64_t duration_ms = 0;
  int64_t views_refreshed = 0;
  int64_t views_unchanged = 0;
  int64_t views_failed = 0;
  int64_t views_skipped = 0;  // Cancelled ones too.
  int64_t rows_processed = 0;
  int64_t rows_dropped = 0;
  int64_t warnings = 0;  // Those of its views too.
};

RunSummary Summarize(const RunResult& run);

/// The newest runs, or the newest that started before an instant; newest first.
std::vector<RunSummary> ReadRuns(Lake& lake, int64_t limit, std::optional<int64_t> before_micros = {});

/// The one run whose id starts with `id`. Throws kRunNotFound.
RunResult ReadRun(Lake& lake, std::string_view id);

/// A row of dbo.sys_dq_metrics.
struct ViewEntry {
  std::string run_id;
  ViewResult view;
};

/// The newest refreshes of one view or task, newest first.
std::vector<ViewEntry> ReadRefreshesOf(Lake& lake, const ObjectName& view, int64_t limit);

/// The refreshes that failed in these runs, oldest first.
std::vector<ViewEntry> ReadFailuresOf(Lake& lake, std::vector<std::string> run_ids);

}  // namespace mlv::lake
