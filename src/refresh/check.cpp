#include "refresh/check.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/error_code.h"
#include "base/text.h"
#include "engine/engine.h"
#include "plan/functions/resolve.h"
#include "plan/plan.h"
#include "refresh/whole_view.h"
#include "view/failures.h"
#include "view/history/flow_binder.h"
#include "view/rejects.h"
#include "write/failure_folders.h"
#include "write/row_text.h"

namespace mlv::refresh {
namespace {

/// Wraps rows that `plan` produced in a VALUES plan with the same column ids.
plan::PlanPtr AsPlanRows(const plan::PlanPtr& plan, const std::vector<Row>& rows) {
  return plan::MakePlan(plan::MakeValues(plan::SchemaOf(*plan), rows)->node, plan->columns);
}

std::string DescribeCounts(const std::vector<lake::Violations>& counts) {
  std::vector<std::string> rules;
  rules.reserve(counts.size());
  for (const auto& [name, count] : counts) rules.push_back(fmt::format("{}: {}", name, WithThousands(count)));
  return fmt::to_string(fmt::join(rules, ", "));
}

/// A violated rule that fails the refresh. `examples` continues `statement`, and only it contains values from rows.
struct BrokenRule {
  std::string statement;
  std::string examples;
};

class QualityChecker {
 public:
  /// The totals of an increment start from those of the last refresh, and those of a rebuild from nothing.
  QualityChecker(const RefreshPlan& plan, const StagedRows& rows)
      : plan_(plan),
        view_(plan.bound()),
        constraints_(view_.definition.constraints),
        rows_(rows),
        commit_(*rows.commit),
        is_increment_(view_.appends() ? view_.flows.value().appends_to_stored
                                      : plan.decision.policy() == lake::Policy::kIncremental),
        violations_(constraints_.size()),
        standing_violations_(constraints_.size()) {
    if (!is_increment_) return;
    const lake::StandingTotals& totals = plan.record.value().result.standing.value();
    standing_rows_ = totals.rows - rows.rows_deleted;
    standing_dropped_ = totals.rows_dropped;
    for (size_t index = 0; index < constraints_.size(); ++index) {
      const auto found = std::ranges::find(totals.violations, constraints_[index].name, &lake::Violations::constraint);
      if (found != totals.violations.end()) standing_violations_[index] = found->count;
    }
    rejects_ = plan.record.value().rejects.value_or(rejects_);
    if (view_.appends()) rejects_ = view::CarryRejects(commit_, view_, std::move(rejects_));
  }

  Quality Check() && {
    std::optional<Error> failure = CountWritten();
    if (!failure) UpdateRejects();
    if (!failure) failure = JudgeWholeView();
    if (!failure && !view_.awaits_flow())
      failure = FindFalseHint(commit_, view_, plan_.view->name, rows_.written.files);
    // If no row is dropped, the empty list of rejects is complete, even for a sensitive view that may keep none.
    const bool keeps_rejects = !plan_.IsSensitive() || standing_dropped_ == 0;
    return {.failure = std::move(failure),
            .rows_processed = rows_.written.rows_processed,
            .rows_dropped = rows_.written.rows_dropped,
            .violations = ByName(violations_),
            .standing = Totals(),
            .rejects = keeps_rejects ? std::optional(rejects_) : std::nullopt,
            .warnings = std::move(warnings_)};
  }

 private:
  /// Adds the newly written rows to the counts. Returns the error if one of them broke a FAIL constraint.
  std::optional<Error> CountWritten() {
    const engine::WriteResult& written = rows_.written;
    std::vector<BrokenRule> broken;
    for (size_t index = 0; index < written.checks.size(); ++index) {
      const size_t constraint = view_.rules.check_constraints[index];
      const engine::RowCheck& check = view_.rules.checks[index];
      const engine::CheckOutcome& outcome = written.checks[index];
      violations_[constraint] = outcome.violations;
      standing_violations_[constraint] += outcome.violations;
      if (check.action != MismatchAction::kFail || outcome.violations == 0) continue;
      broken.push_back(
          {.statement = fmt::format("{} by {}", Subject(constraint), Counted(outcome.violations, "row")),
           .examples = write::DescribeExamples(view_.plan->columns, check, outcome, view_.definition.settings)});
    }
    if (written.failed) {
      return Fail(broken, {view::ExplainRejection(view_, AsPlanRows(view_.plan, written.failed_rows))},
                  "Correct the source rows, or use ON MISMATCH DROP to leave such rows out.");
    }
    standing_rows_ += written.rows_written;
    standing_dropped_ += written.rows_dropped;
    WarnOfRows();
    return std::nullopt;
  }

  void WarnOfRows() {
    std::map<MismatchAction, std::vector<lake::Violations>> broken;
    for (size_t index = 0; index < constraints_.size(); ++index) {
      if (violations_[index] > 0)
        broken[constraints_[index].action].push_back({constraints_[index].name, violations_[index]});
    }
    const std::string name = plan_.view->name.ToString();
    const std::string processed = Counted(rows_.written.rows_processed, "row");
    if (const int64_t dropped = rows_.written.rows_dropped; dropped > 0) {
      warnings_.push_back({fmt::format("{} dropped {} of {} ({})", name, WithThousands(dropped), processed,
                                       DescribeCounts(broken[MismatchAction::kDrop]))});
    }
    if (broken.contains(MismatchAction::kWarn)) {
      warnings_.push_back({fmt::format("{} has warnings among {} ({})", name, processed,
                                       DescribeCounts(broken[MismatchAction::kWarn]))});
    }
  }

  void UpdateRejects() {
    const int64_t no_longer_dropped = rows_.change.has_deletions ? DiscountDeleted() : 0;
    standing_dropped_ -= no_longer_dropped;
    if (standing_dropped_ == 0 || plan_.IsSensitive()) {
      rejects_.clear();
    } else if (rows_.written.rows_dropped > 0 || no_longer_dropped > 0) {
      rejects_ = view::WriteRejects(commit_, view_, ChangeWithRejects(), plan_.clock_micros, std::move(rejects_));
    }
  }

  /// Returns a change that contains the dropped rows. If the writer has kept them, the query need not run again.
  incremental::Change ChangeWithRejects() const {
    if (rows_.change.has_deletions || !rows_.written.dropped) return rows_.change;
    return incremental::Insertion(plan::MakePlan(plan::Scan{rows_.written.dropped}, view_.plan->columns));
  }

  /// Subtracts the deleted rows from the violation totals, and returns how many of them had been dropped.
  int64_t DiscountDeleted() {
    const incremental::Change& change = rows_.change;
    const view::BoundRules& rules = view_.rules;
    const auto had_violations = [&](size_t constraint) { return standing_violations_[constraint] > 0; };
    if (std::ranges::none_of(rules.check_constraints, had_violations)) return 0;
    const plan::ExpressionPtr weight = plan::MakeReference(change.weight);
    const auto count_where = [&](const plan::ExpressionPtr& condition) {
      return plan::MakeCall("sum", {plan::MakeIf(condition, weight, plan::MakeInt(0))});
    };
    plan::Expressions counts;
    for (const engine::RowCheck& check : rules.checks) counts.push_back(count_where(engine::Violates(check)));
    counts.push_back(count_where(plan::MakeCall("not", {rules.IsKept()})));
    const plan::PlanPtr deleted = plan::MakeFilter(change.rows, plan::MakeCall("<", {weight, plan::MakeInt(0)}));
    const Row sums = commit_.engine().Collect({.plan = plan::MakeAggregate(deleted, {}, std::move(counts)),
                                               .clock_micros = plan_.clock_micros,
                                               .is_step = true})[0];
    if (sums.back().is_null()) return 0;
    for (size_t index = 0; index < rules.checks.size(); ++index)
      standing_violations_[rules.check_constraints[index]] += sums[index].integer();
    return -sums.back().integer();
  }

  std::optional<Error> JudgeWholeView() {
    std::vector<BrokenRule> broken;
    std::vector<plan::PlanPtr> samples;
    for (const view::ViewRule& rule : view_.rules.on_view) {
      const StagedView staged(commit_, view_, rows_.written.files);
      const Judgement judgement = std::visit(
          Judge{commit_.engine(), staged, Totals(), view_.definition.settings, plan_.clock_micros, HeldBefore(rule)},
          rule.test);
      violations_[rule.constraint] = standing_violations_[rule.constraint] = judgement.violations;
      if (judgement.violations == 0) continue;
      const std::string statement = fmt::format("{}: {}", Subject(rule.constraint), judgement.fault);
      if (constraints_[rule.constraint].action != MismatchAction::kFail) {
        warnings_.push_back({statement + judgement.evidence, statement});
        continue;
      }
      broken.push_back({.statement = statement, .examples = judgement.evidence});
      if (const plan::PlanPtr sample = SampleOf(rule, judgement)) samples.push_back(sample);
    }
    if (broken.empty()) return std::nullopt;
    return Fail(broken, samples, "Correct the source rows, or use ON MISMATCH WARN to publish all the same.");
  }

  /// Whether the rule is known to hold for the rows already stored, so that only the new rows need checking.
  bool HeldBefore(const view::ViewRule& rule) const {
    if (!is_increment_ || standing_violations_[rule.constraint] > 0) return false;
    if (plan_.record.value().definition_hash != view_.definition_hash) return false;
    const auto* key = std::get_if<view::ForeignKey>(&rule.test);
    if (key == nullptr) return true;
    if (!key->parent) return rows_.rows_deleted == 0;
    const std::vector<plan::TablePtr> parents = plan::TablesRead(key->parent);
    const auto is_changed_parent = [&](const source::SourcePtr& source) {
      return source->change().effect != source::Effect::kNone && std::ranges::count(parents, source->rows()) > 0;
    };
    return plan::VolatilityOf(key->parent) == plan::Volatility::kImmutable &&
           std::ranges::none_of(plan_.inputs.sources, is_changed_parent);
  }

  plan::PlanPtr SampleOf(const view::ViewRule& rule, const Judgement& judgement) const {
    plan::PlanPtr rows;
    if (judgement.rows) {
      rows = view::ExplainRejection(constraints_[rule.constraint].name, judgement.rows);
    } else if (std::holds_alternative<ast::DropLimitRule>(rule.test)) {
      rows = view::ReadRejects(commit_.lake(), commit_.folder(), view_.schema, rejects_);
    }
    return rows ? plan::MakeLimit(rows, engine::kSampleRows) : nullptr;
  }

  std::vector<lake::Violations> ByName(const std::vector<int64_t>& counts) const {
    std::vector<lake::Violations> named;
    for (size_t index = 0; index < counts.size(); ++index) {
      if (counts[index] > 0) named.push_back({constraints_[index].name, counts[index]});
    }
    return named;
  }

  lake::StandingTotals Totals() const {
    return {.rows = standing_rows_, .rows_dropped = standing_dropped_, .violations = ByName(standing_violations_)};
  }

  std::string Subject(size_t constraint) const {
    return fmt::format("constraint {} of {} is violated", Quote(constraints_[constraint].name),
                       plan_.view->name.Quoted());
  }

  /// Stores the samples in place of any earlier ones, and returns the error that fails the refresh.
  Error Fail(const std::vector<BrokenRule>& broken, const std::vector<plan::PlanPtr>& samples,
             std::string_view remedy) const {
    const lake::ObjectName& name = plan_.view->name;
    std::string hint = commit_.base() ? "The view keeps the rows that it had." : "The view was not created.";
    write::ForgetFailure(commit_.lake(), name);
    if (!plan_.HidesValues() && !samples.empty()) {
      try {
        view::StoreFailure(commit_.lake(), commit_.engine(), name, view_, samples, plan_.clock_micros);
        hint += fmt::format(" `mlv rejects {}` shows a sample of the rows.", name.ToString());
      } catch (const Error& error) {
        if (error.code() == ErrorCode::kCancelled) throw;
        hint += fmt::format(" A sample of the rows could not be kept: {}.", error.message());
      }
    }
    std::vector<std::string> shown;
    std::vector<std::string> recorded;
    for (const auto& [statement, examples] : broken) {
      shown.push_back(plan_.HidesValues() ? statement : statement + examples);
      recorded.push_back(statement);
    }
    return Error({.code = ErrorCode::kConstraintViolation,
                  .message = fmt::to_string(fmt::join(shown, "; ")),
                  .hint = fmt::format("{} {}", hint, remedy),
                  .without_values = fmt::to_string(fmt::join(recorded, "; "))});
  }

  const RefreshPlan& plan_;
  const view::BoundView& view_;
  const std::vector<lake::Constraint>& constraints_;
  const StagedRows& rows_;
  write::StagedCommit& commit_;
  bool is_increment_;

  /// The number of violations of each constraint: in this refresh, and in the whole view.
  std::vector<int64_t> violations_;
  std::vector<int64_t> standing_violations_;
  int64_t standing_rows_ = 0;
  int64_t standing_dropped_ = 0;
  std::vector<lake::StateFile> rejects_;
  std::vector<Warning> warnings_;
};

}  // namespace

CheckedRows Check(const RefreshPlan& plan, StagedRows rows, const kernels::DayWatch& watch) {
  Quality quality = QualityChecker(plan, rows).Check();
  std::optional<int64_t> until = watch.end_of_day();
  if (plan.decision.policy() == lake::Policy::kIncremental) {
    if (const auto earlier = plan.record.value().valid_until_micros)
      until = std::min(*earlier, until.value_or(*earlier));
  }
  return {.rows = std::move(rows), .quality = std::move(quality), .valid_until_micros = until};
}

std::vector<lake::RuleAction> ActionsOf(const lake::Definition& definition) {
  std::vector<lake::RuleAction> actions;
  actions.reserve(definition.constraints.size());
  for (const lake::Constraint& constraint : definition.constraints)
    actions.push_back({constraint.name, constraint.action});
  return actions;
}

}  // namespace mlv::refresh
