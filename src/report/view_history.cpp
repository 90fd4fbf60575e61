#include "report/view_history.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/error_code.h"

namespace mlv::report {
namespace {

int64_t ViolationsOf(const std::vector<lake::Violations>& violations, const std::string& rule) {
  const auto found = std::ranges::find(violations, rule, &lake::Violations::constraint);
  return found == violations.end() ? 0 : found->count;
}

std::optional<MismatchAction> ActionOf(const lake::ViewResult& refresh, const std::string& rule) {
  const auto found = std::ranges::find(refresh.rules, rule, &lake::RuleAction::constraint);
  return found == refresh.rules.end() ? std::nullopt : std::optional(found->action);
}

// Returns the violations that stopped a refresh. If the ledger records no actions, any of the violations may have.
std::vector<lake::Violations> FailViolations(const lake::ViewResult& refresh) {
  if (refresh.status != lake::Status::kFailed) return {};
  std::vector<lake::Violations> violations = refresh.violations;
  std::erase_if(violations, [&](const lake::Violations& rule) {
    return ActionOf(refresh, rule.constraint).value_or(MismatchAction::kFail) != MismatchAction::kFail;
  });
  return violations;
}

std::optional<Totals> TotalsOf(const lake::ViewResult& refresh) {
  if (!refresh.standing) return std::nullopt;
  Totals totals{.rows = refresh.standing->rows, .rows_dropped = refresh.standing->rows_dropped};
  for (const lake::Violations& rule : refresh.standing->violations) {
    const bool warns = ActionOf(refresh, rule.constraint) == MismatchAction::kWarn;
    (warns ? totals.warn_violations : totals.drop_violations) += rule.count;
  }
  return totals;
}

// A refresh that committed nothing leaves the view's totals as they were.
bool UpdatesTotals(const lake::ViewResult& refresh) {
  return refresh.standing || refresh.status == lake::Status::kCompleted;
}

std::optional<int64_t> ViolationsAfter(const lake::ViewResult& refresh, const RuleReport& rule) {
  if (const int64_t count = ViolationsOf(FailViolations(refresh), rule.name); count > 0) return count;
  if (rule.action == MismatchAction::kFail) {
    // Only a refresh that got as far as its checks has judged the rule.
    const bool was_checked = refresh.status == lake::Status::kCompleted || !refresh.violations.empty();
    return was_checked ? 0 : rule.violations;
  }
  if (refresh.standing) return ViolationsOf(refresh.standing->violations, rule.name);
  return UpdatesTotals(refresh) ? std::nullopt : rule.violations;
}

// Overlapping runs can refresh a view out of their order, so an earlier step is folded into the trend's last point.
template <typename Point>
Point& PointAt(std::vector<Point>& trend, size_t step) {
  if (trend.empty() || trend.back().step < step) trend.push_back({.step = step});
  return trend.back();
}

bool IsRepeat(const Failure& earlier, const Failure& later) {
  return !earlier.resolved && earlier.code == later.code &&
         std::ranges::equal(earlier.rules, later.rules, {}, &lake::Violations::constraint,
                            &lake::Violations::constraint);
}

}  // namespace

void ViewHistory::Open(const lake::ViewResult& refresh) {
  NoteState(refresh);
  std::erase_if(view_.rules, [](const RuleReport& rule) { return rule.removed; });
  view_.trend = {{.quality = {.totals = view_.totals}}};
  for (RuleReport& rule : view_.rules) rule.trend = {{.violations = rule.violations}};
}

void ViewHistory::Add(const runs::ViewEntry& entry, size_t step, int64_t refreshes) {
  const lake::ViewResult& refresh = entry.view;
  if (view_.refreshes == 0 && step == 0) {
    // The first step has a refresh of its own, which replaces the points from before the period.
    for (RuleReport& rule : view_.rules) rule.trend.clear();
  }
  view_.refreshes += refreshes;
  view_.last_refresh_micros = refresh.started_micros;
  NoteState(refresh);
  NotePoints(refresh, step, refreshes);
  if (refresh.status == lake::Status::kFailed) NoteFailure(entry, refreshes);
  if (refresh.status != lake::Status::kCompleted) return;
  for (Failure& failure : std::views::reverse(failures_)) {
    if (std::exchange(failure.resolved, true)) break;
  }
}

RuleReport& ViewHistory::Rule(const std::string& name) {
  const auto found = std::ranges::find(view_.rules, name, &RuleReport::name);
  return found == view_.rules.end() ? view_.rules.emplace_back(RuleReport{.name = name}) : *found;
}

void ViewHistory::NoteState(const lake::ViewResult& refresh) {
  if (view_.status != lake::Status::kFailed || refresh.status == lake::Status::kCompleted) {
    view_.status = refresh.status;
  }
  if (UpdatesTotals(refresh)) view_.totals = TotalsOf(refresh);
  NoteRules(refresh);
}

void ViewHistory::NoteRules(const lake::ViewResult& refresh) {
  for (const lake::RuleAction& rule : refresh.rules) Rule(rule.constraint).action = rule.action;
  for (const lake::Violations& rule : refresh.violations) Rule(rule.constraint);
  const bool lists_all_rules = refresh.status == lake::Status::kCompleted && refresh.standing;
  for (RuleReport& rule : view_.rules) {
    rule.removed = (rule.removed || lists_all_rules) && !ActionOf(refresh, rule.name);
    rule.violations = ViolationsAfter(refresh, rule);
  }
}

void ViewHistory::NoteFailure(const runs::ViewEntry& entry, int64_t refreshes) {
  const lake::ViewResult& refresh = entry.view;
  Failure failure{.view = refresh.name,
                  .run_id = entry.run_id,
                  .first_micros = refresh.started_micros,
                  .last_micros = refresh.started_micros,
                  .count = refreshes,
                  .code = refresh.error ? std::string(ErrorCodeName(refresh.error->code())) : "",
                  .message = refresh.error ? refresh.error->message() : refresh.message,
                  .rules = FailViolations(refresh)};
  view_.failures += refreshes;
  for (const lake::Violations& rule : failure.rules) Rule(rule.constraint).failures += refreshes;
  if (!failures_.empty() && IsRepeat(failures_.back(), failure)) {
    failure.first_micros = failures_.back().first_micros;
    failure.count += failures_.back().count;
    failures_.pop_back();
  }
  failures_.push_back(std::move(failure));
}

void ViewHistory::NotePoints(const lake::ViewResult& refresh, size_t step, int64_t refreshes) {
  Quality& quality = PointAt(view_.trend, step).quality;
  quality.totals = view_.totals;
  if (refresh.status == lake::Status::kFailed) quality.failures += refreshes;
  quality.fail_violations = std::max(quality.fail_violations, lake::SumOf(FailViolations(refresh)));
  for (RuleReport& rule : view_.rules) {
    std::optional<int64_t>& violations = PointAt(rule.trend, step).violations;
    // A failure that was mended the same day must still show.
    violations = rule.action == MismatchAction::kFail ? std::max(violations, rule.violations) : rule.violations;
  }
}

}  // namespace mlv::report
