#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/mismatch_action.h"
#include "lake/object_name.h"

// What a run of refreshes did.
namespace mlv::lake {

enum class Status : uint8_t { kCompleted, kFailed, kSkipped, kCancelled };
enum class Policy : uint8_t { kFull, kIncremental, kNone };

/// Returns "Completed", "Failed", "Skipped" or "Cancelled".
std::string_view StatusName(Status status);
/// Returns "FullRefresh", "IncrementalRefresh" or "NoRefresh".
std::string_view PolicyName(Policy policy);
std::optional<Status> FindStatus(std::string_view name);
std::optional<Policy> FindPolicy(std::string_view name);

struct Violations {
  std::string constraint;
  int64_t count = 0;
};

int64_t SumOf(const std::vector<Violations>& violations);

struct RuleAction {
  std::string constraint;
  MismatchAction action = MismatchAction::kFail;
};

/// The quality of a whole view. Unlike the counts of a refresh, it is the same whichever policy led to it.
struct StandingTotals {
  int64_t rows = 0;
  /// The number of the query's rows that DROP rules keep out of the view.
  int64_t rows_dropped = 0;
  /// The constraints that are violated, in the order of the definition.
  std::vector<Violations> violations;
};

/// What a run did about one view or task.
struct ViewResult {
  ObjectName name;
  /// Whether this is a task's result. A task has no counts, and has a policy only if it had nothing to do.
  bool is_task = false;
  /// Whether the refresh tried a new definition and failed, which says nothing about the view that remains.
  bool is_refused_edit = false;
  Status status = Status::kCompleted;
  /// Empty for a view that was skipped, or cancelled before a policy was chosen.
  std::optional<Policy> policy;
  /// Why the refresh had its policy, or why it was skipped. Starts in lower case, has no full stop, and quotes no
  /// values of rows.
  std::string reason;
  /// An upstream step whose failure a retry would not mend. Only the scheduler sets it, and nothing stores it.
  std::optional<ObjectName> blocked_by;
  int64_t started_micros = 0;
  int64_t duration_ms = 0;
  int64_t rows_processed = 0;
  int64_t rows_dropped = 0;
  int64_t rows_inserted = 0;
  int64_t rows_deleted = 0;
  /// The constraints that some row violated, in the order of the definition.
  std::vector<Violations> violations;
  /// How many files this refresh ingested, if the view reads files.
  int64_t files_processed = 0;
  /// Every constraint of the view.
  std::vector<RuleAction> rules;
  /// The view's totals as the run left it, which after a failure are those of its old rows. Empty if unknown.
  std::optional<StandingTotals> standing;
  /// The text for the ledger's column `Message`, as Fabric has it.
  std::string message;
  /// The error, with its location already set. It is present unless the status is kCompleted.
  std::optional<Error> error;
  /// Warnings, such as that rows were dropped. Each names the view. Add one that quotes values of rows with Warn().
  std::vector<std::string> warnings;
  /// Maps each warning that quotes values of rows to its text without them.
  std::map<std::string, std::string> recorded_warnings;
  /// Whether not even the terminal may show the view's values; see view/sensitivity.h.
  bool is_sensitive = false;

  /// Adds a warning that quotes values of rows.
  void Warn(std::string with_values, std::string without_values);
  /// Returns the warnings in the form that may be stored, logged and sent.
  std::vector<std::string> WarningsWithoutValues() const;

  /// Sets the status, message and error for a refresh that `cause` ended, and so wrote nothing.
  void MarkFailed(const Error& cause);
  /// Turns this into the result of a view that was built, and then not published. `because` gives the reason.
  void MarkUnpublished(std::string_view because);

  /// Whether this is a view that got new rows, or a new record of them.
  bool HasWritten() const { return !is_task && status == Status::kCompleted && policy != Policy::kNone; }
  int64_t TotalViolations() const;
  /// Returns the violations as `{"constraint":count}`.
  std::string ViolationsJson() const;
};

/// What started a run.
enum class RunTrigger : uint8_t { kRefresh, kCreate, kApply, kRollback, kApi, kSchedule, kLag, kRetry, kErase };

/// Returns the enumerator's name in lower case, such as "refresh".
std::string_view TriggerName(RunTrigger trigger);
/// The inverse of TriggerName. An unknown name, which a later release may have written, gives kRefresh.
RunTrigger TriggerNamed(std::string_view name);

/// Why and how a run was started. A request, the queue, the run itself and the ledger all share this description.
struct RunOrigin {
  RunTrigger trigger = RunTrigger::kRefresh;
  /// The name of the schedule that started the run, if any.
  std::string schedule;
  /// Whether the run publishes all its views or none.
  bool is_atomic = false;
  /// Whether the run was asked to rebuild, which a retry must then do too.
  bool is_full = false;
  /// The Git commit of the project that is applied to the lake, if any.
  std::string git_commit;

  /// Whether the run deploys definitions or takes them back, which a plain refresh cannot repeat.
  bool IsDeployment() const { return trigger == RunTrigger::kApply || trigger == RunTrigger::kRollback; }
};

struct RunResult {
  std::string run_id;
  RunOrigin origin;
  Status status = Status::kCompleted;
  int64_t started_micros = 0;
  int64_t duration_ms = 0;
  /// The results of the steps. Each view stands after those that it reads.
  std::vector<ViewResult> views;
  /// Problems that concern no one view, such as that the ledger could not be written. They quote no values of rows.
  std::vector<std::string> warnings;
  /// Whether the run was written to the ledger.
  bool is_recorded = false;
};

}  // namespace mlv::lake
