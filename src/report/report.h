#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/mismatch_action.h"
#include "lake/fwd.h"
#include "lake/run.h"
#include "report/period.h"

// The quality of views over a period, as plain values. "Now" is the end of the period.
namespace mlv::report {

/// What one step of a trend stands for.
enum class Grain : uint8_t { kRun, kMinute, kHour, kDay };

/// Counts over whole views, which do not depend on whether a refresh was full or incremental.
struct Totals {
  int64_t rows = 0;
  int64_t rows_dropped = 0;
  int64_t drop_violations = 0;
  int64_t warn_violations = 0;
};

struct Quality {
  /// The totals at the end of a step, if the ledger has them.
  std::optional<Totals> totals;
  int64_t failures = 0;
  /// The violations of FAIL rules in a view's worst refresh of the step. They are not summed over refreshes, since
  /// retries meet the same rows.
  int64_t fail_violations = 0;
};

/// One point in time of the report's trend, over all of its views.
struct Step {
  int64_t micros = 0;
  int64_t runs = 0;
  /// How many of the runs completed every view of the report that they included.
  int64_t successful_runs = 0;
  Quality quality;
};

// Views and rules have points only for the steps in which something is known of them. `step` indexes Report::trend.
struct ViewPoint {
  size_t step = 0;
  Quality quality;
};

struct RulePoint {
  size_t step = 0;
  std::optional<int64_t> violations;
};

struct RuleReport {
  std::string name;
  /// The rule's action. It is unknown if the rule appears only in ledger rows that record no actions.
  std::optional<MismatchAction> action;
  bool removed = false;
  /// The current violations: in the whole view, or for a FAIL rule in the last refresh.
  std::optional<int64_t> violations;
  /// How many refreshes the rule stopped.
  int64_t failures = 0;
  std::vector<RulePoint> trend;
};

struct ViewReport {
  lake::ObjectName name;
  /// False if the view was dropped, or its CREATE failed.
  bool exists = true;
  /// The status of the view's last refresh. A failure stands until a refresh completes.
  lake::Status status = lake::Status::kCompleted;
  int64_t last_refresh_micros = 0;
  int64_t refreshes = 0;
  int64_t failures = 0;
  std::optional<Totals> totals;
  std::vector<RuleReport> rules;
  std::vector<ViewPoint> trend;

  bool IsFailing() const { return exists && status == lake::Status::kFailed; }
  /// Returns whether the view failed in the period, or is skipped or has violations now.
  bool NeedsAttention() const;
};

/// Consecutive failures of one view with the same error code and rules. The details are those of the last failure.
struct Failure {
  lake::ObjectName view;
  std::string run_id;
  int64_t first_micros = 0;
  int64_t last_micros = 0;
  int64_t count = 1;
  /// Whether a later refresh completed.
  bool resolved = false;
  std::string code;
  std::string message;
  /// The FAIL rules that were violated.
  std::vector<lake::Violations> rules;
};

/// The figures that sum up a whole report.
struct Headline {
  int64_t runs = 0;
  int64_t successful_runs = 0;
  int64_t failures = 0;
  // The remaining fields count only the views that still exist.
  int64_t views = 0;
  int64_t views_failing = 0;
  int64_t views_skipped = 0;
  std::optional<Totals> totals;
  int64_t fail_violations = 0;
};

struct Report {
  std::string lake;
  Period period;
  std::vector<std::string> selectors;
  Headline headline;
  Grain grain = Grain::kRun;
  std::vector<Step> trend;
  /// The views that have a refresh in the period, worst first.
  std::vector<ViewReport> views;
  /// The failures in the period, newest first.
  std::vector<Failure> failures;
};

/// Builds the report from the ledger. Selectors are those of lake::SelectSteps, but an empty list means every view in
/// the ledger. A task counts as a view.
Report ReadReport(lake::Lake& lake, std::span<const std::string> selectors, const Period& period);

}  // namespace mlv::report
