#include "pipeline/finish.h"

#include <fmt/format.h>

#include "base/append.h"
#include "base/clock.h"
#include "base/parallel.h"
#include "lake/ages.h"
#include "lake/lake.h"
#include "refresh/check.h"
#include "refresh/listing.h"
#include "view/sensitivity.h"
#include "write/failure_folders.h"

namespace mlv::pipeline {
namespace {

// Deletes the failure samples of completed views. It lists all samples once, because asking for each view would double
// the requests of a run that has nothing to do.
std::vector<std::string> ForgetMendedFailures(const lake::Lake& lake, const std::set<lake::ObjectName>& completed) try {
  for (const lake::ObjectName& view : write::ListFailures(lake)) {
    if (completed.contains(view)) write::ForgetFailure(lake, view);
  }
  return {};
} catch (const Error& error) {
  return {"the samples of earlier failures could not be deleted: " + error.MessageWithoutValues()};
}

void AddStoredRulesAndTotals(lake::Catalog& catalog, lake::ViewResult& result) {
  result.standing.reset();
  try {
    const lake::ObjectPtr view = catalog.Find(result.name);
    if (!view || !view->definition) return;
    if (result.rules.empty()) result.rules = refresh::ActionsOf(*view->definition);
    if (const auto record = lake::ReadRecord(*view->RequireSnapshot())) result.standing = record->result.standing;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the result already says what is wrong with the view
  }
}

/// Deletes the rows that a sensitive view and its dependants kept before they became sensitive.
void ForgetSensitiveRowsAfter(const std::vector<lake::ViewResult>& results, lake::Catalog& catalog,
                              runs::LiveRun& run) {
  bool has_sensitive_view = false;
  for (const lake::ViewResult& result : results) {
    if (!result.is_sensitive || result.is_task) continue;
    has_sensitive_view = true;
    // The run may have changed its definition.
    if (result.HasWritten()) catalog.Forget(result.name);
  }
  try {
    if (has_sensitive_view) view::ForgetSensitiveRows(catalog);
  } catch (const Error& error) {
    run.Warn(fmt::format("the rejected rows of sensitive views could not be deleted: {}", error.what()));
  }
}

}  // namespace

// The run's own views are not checked: they were just refreshed, and so are as fresh as those upstream of them.
void WarnOfUpstream(lake::Catalog& catalog, const std::vector<lake::ViewResult>& results, runs::LiveRun& run) try {
  const lake::Status status = runs::StatusOfRun(results);
  if (status == lake::Status::kCancelled) return;
  std::set<lake::ObjectName> refreshed;
  for (const lake::ViewResult& view : results) refreshed.insert(view.name);
  for (const lake::SourceAge& age : refresh::FindOverdue(catalog, refreshed, NowMicros()))
    run.Warn(fmt::format("{} is overdue: {}", age.name.ToString(), lake::DescribeOverdue(age, NowMicros())));
  if (status != lake::Status::kCompleted) return;
  if (const std::vector<lake::ObjectName> stale = refresh::FindStaleAbove(catalog, refreshed); !stale.empty())
    run.Warn(fmt::format("stale upstream, and not part of this refresh: {}", lake::JoinNames(stale)));
} catch (const Error& error) {
  run.Warn(fmt::format("what is upstream could not be checked: {}", error.what()));
}

lake::RunResult FinishRun(lake::Catalog& catalog, runs::LiveRun& run, std::vector<lake::ViewResult> results) {
  std::set<lake::ObjectName> completed;
  for (lake::ViewResult& result : results) {
    if (result.status == lake::Status::kCompleted) {
      completed.insert(result.name);
    } else {
      AddStoredRulesAndTotals(catalog, result);
    }
  }
  ForgetSensitiveRowsAfter(results, catalog, run);
  std::vector<std::string> warnings;
  lake::RunResult finished;
  DoInParallel(catalog.lake().root().parallelism(),
               {[&] { warnings = ForgetMendedFailures(catalog.lake(), completed); },
                [&] { finished = run.Finish(std::move(results)); }});
  Append(finished.warnings, warnings);
  return finished;
}

}  // namespace mlv::pipeline
