#include "refresh/result.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/append.h"
#include "base/error_code.h"

namespace mlv::refresh {
namespace {

// These are Fabric's words, which reports and scripts match.
std::string MetricsMessage(const std::vector<lake::Constraint>& constraints) {
  if (constraints.empty()) return "Constraints is empty. Skipping the invariant check.";
  if (std::ranges::count(constraints, MismatchAction::kDrop, &lake::Constraint::action) == 0) {
    return "Drop constraints were not defined, so no rows were dropped.";
  }
  return "Metrics successfully collected.";
}

lake::ViewResult ResultOfDecision(const RefreshPlan& plan) {
  return {.name = plan.view->name,
          .policy = plan.decision.policy(),
          .reason = plan.decision.Describe(),
          .started_micros = plan.started_micros,
          .duration_ms = (NowMicros() - plan.started_micros) / 1000,
          .rules = ActionsOf(plan.view->RequireDefinition()),
          .is_sensitive = plan.HidesValues()};
}

lake::ViewResult ResultOfCheck(const RefreshPlan& plan, const Quality& quality) {
  lake::ViewResult result = ResultOfDecision(plan);
  result.rows_processed = quality.rows_processed;
  result.rows_dropped = quality.rows_dropped;
  result.violations = quality.violations;
  return result;
}

}  // namespace

lake::ViewResult ResultOfNoRefresh(const RefreshPlan& plan) {
  lake::ViewResult result = ResultOfDecision(plan);
  result.message = "No source was updated, so nothing was refreshed.";
  result.standing = plan.record.value().result.standing;
  return result;
}

lake::ViewResult ResultOfRows(const RefreshPlan& plan, const StagedRows& rows, const Quality& quality) {
  lake::ViewResult result = ResultOfCheck(plan, quality);
  result.message = MetricsMessage(plan.bound().definition.constraints);
  result.rows_inserted = rows.written.rows_written;
  result.rows_deleted = rows.rows_deleted;
  result.files_processed = plan.inputs.files_read;
  result.standing = quality.standing;
  for (const Warning& warning : quality.warnings) result.Warn(warning.text, warning.without_values);
  Append(result.warnings, rows.advice);
  result.is_sensitive = plan.IsSensitive();
  if (plan.replaces_sensitive && !result.is_sensitive) {
    result.warnings.push_back(fmt::format("{} is no longer sensitive, since its new definition does not set {}",
                                          result.name.ToString(), lake::kSensitiveProperty));
  }
  return result;
}

lake::ViewResult ResultOfFailure(const RefreshPlan& plan, const Quality& quality, const Error& error) {
  lake::ViewResult result = ResultOfCheck(plan, quality);
  result.MarkFailed(error);
  return result;
}

lake::ViewResult TimeStep(const lake::ObjectName& name, const std::function<lake::ViewResult()>& work) {
  const Stopwatch stopwatch;
  const int64_t started_micros = NowMicros();
  lake::ViewResult result{.name = name};
  try {
    result = work();
    if (const std::optional<Error> error = result.error) MarkFailed(result, *error);
  } catch (const std::exception&) {
    MarkFailed(result, CurrentError());
  }
  result.started_micros = started_micros;
  result.duration_ms = stopwatch.ElapsedMillis();
  return result;
}

void MarkFailed(lake::ViewResult& result, const Error& error) {
  result.MarkFailed(
      error.code() == ErrorCode::kDeltaConflict
          ? Error(ErrorCode::kRefreshConflict,
                  fmt::format("other writers kept committing to {} first: {}", result.name.Quoted(), error.message()))
          : error);
  if (!result.policy && result.status == lake::Status::kFailed) {
    result.policy = lake::Policy::kFull;
    result.reason = "it cannot be refreshed as it stands";
  }
}

}  // namespace mlv::refresh
