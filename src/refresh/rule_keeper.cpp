#include "refresh/rule_keeper.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "lake/failures.h"
#include "lake/rejects.h"
#include "lake/row_text.h"
#include "plan/transform.h"

namespace mlv::refresh {
namespace {

/// Rows that the plan gave, under its columns.
plan::PlanPtr AsPlanRows(const plan::PlanPtr& plan, const std::vector<Row>& rows) {
  return plan::MakePlan(plan::MakeValues(plan::SchemaOf(*plan), rows)->node, plan->columns);
}

std::string DescribeCounts(const std::vector<lake::Violations>& counts) {
  std::vector<std::string> rules;
  rules.reserve(counts.size());
  for (const auto& [name, count] : counts) rules.push_back(fmt::format("{}: {}", name, WithThousands(count)));
  return fmt::to_string(fmt::join(rules, ", "));
}

/// What to tell the user about the counts of a refresh that goes on.
std::vector<std::string> WarningsAboutRows(const lake::ViewResult& result) {
  std::map<MismatchAction, std::vector<lake::Violations>> broken;
  for (const lake::Violations& violations : result.violations) {
    broken[std::ranges::find(result.rules, violations.constraint, &lake::RuleAction::constraint)->action].push_back(
        violations);
  }
  std::vector<std::string> warnings;
  if (result.rows_dropped > 0) {
    warnings.push_back(fmt::format("{} dropped {} of {} ({})", result.name.ToString(),
                                   WithThousands(result.rows_dropped), Counted(result.rows_processed, "row"),
                                   DescribeCounts(broken[MismatchAction::kDrop])));
  }
  if (broken.contains(MismatchAction::kWarn)) {
    warnings.push_back(fmt::format("{} has warnings among {} ({})", result.name.ToString(),
                                   Counted(result.rows_processed, "row"),
                                   DescribeCounts(broken[MismatchAction::kWarn])));
  }
  return warnings;
}

}  // namespace

RuleKeeper::RuleKeeper(lake::StagedCommit& commit, const lake::BoundView& view, int64_t clock_micros,
                       lake::ViewResult& result, const lake::Record* earlier)
    : commit_(&commit),
      view_(&view),
      clock_micros_(clock_micros),
      result_(&result),
      is_sensitive_(view.reads_sensitive || lake::IsSensitive(commit.transaction().metadata().properties)),
      is_increment_(earlier != nullptr),
      violations_(view.definition.constraints.size()),
      standing_violations_(violations_) {
  result.rules = ActionsOf(view.definition);
  result.is_sensitive = result.is_sensitive || is_sensitive_;
  if (earlier == nullptr) return;
  const lake::StandingTotals& totals = earlier->result.standing.value();
  standing_rows_ = totals.rows;
  standing_dropped_ = totals.rows_dropped;
  for (size_t index = 0; index < result.rules.size(); ++index) {
    const auto found =
        std::ranges::find(totals.violations, result.rules[index].constraint, &lake::Violations::constraint);
    if (found != totals.violations.end()) standing_violations_[index] = found->count;
  }
  rejects_ = earlier->rejects.value_or(rejects_);
}

void RuleKeeper::CountWritten(const engine::WriteResult& written) {
  std::vector<Fault> faults;
  for (size_t index = 0; index < written.checks.size(); ++index) {
    const size_t constraint = view_->rules.check_constraints[index];
    const engine::RowCheck& check = view_->rules.checks[index];
    const engine::CheckOutcome& outcome = written.checks[index];
    violations_[constraint] = outcome.violations;
    standing_violations_[constraint] += outcome.violations;
    if (check.action != MismatchAction::kFail || outcome.violations == 0) continue;
    faults.push_back(
        {.statement = fmt::format("{} by {}", Subject(constraint), Counted(outcome.violations, "row")),
         .examples = lake::DescribeExamples(view_->plan->columns, check, outcome, view_->definition.settings)});
  }
  result_->rows_processed = written.rows_processed;
  result_->rows_dropped = written.rows_dropped;
  result_->violations = ByName(violations_);
  if (written.failed) {
    Fail(faults, {lake::ExplainRejection(*view_, AsPlanRows(view_->plan, written.failed_rows))},
         "Correct the source rows, or use ON MISMATCH DROP to leave such rows out.");
  }
  result_->rows_inserted = written.rows_written;
  standing_dropped_ += written.rows_dropped;
  for (std::string& warning : WarningsAboutRows(*result_)) result_->warnings.push_back(std::move(warning));
}

void RuleKeeper::Follow(const incremental::Change& change) {
  const int64_t no_longer_dropped = change.has_deletions ? DiscountDeleted(change) : 0;
  standing_dropped_ -= no_longer_dropped;
  if (standing_dropped_ == 0 || is_sensitive_) {
    rejects_.clear();
  } else if (result_->rows_dropped > 0 || no_longer_dropped > 0) {
    rejects_ = lake::WriteRejects(*commit_, *view_, change, clock_micros_, std::move(rejects_));
  }
}

int64_t RuleKeeper::DiscountDeleted(const incremental::Change& change) {
  const lake::BoundRules& rules = view_->rules;
  const auto had_violations = [&](size_t constraint) { return standing_violations_[constraint] > 0; };
  if (std::ranges::none_of(rules.check_constraints, had_violations)) return 0;
  const plan::ExpressionPtr weight = plan::MakeReference(change.weight);
  const auto count_where = [&](const plan::ExpressionPtr& condition) {
    return plan::MakeAggregateCall("sum", {plan::MakeIf(condition, weight, plan::MakeInt(0))});
  };
  plan::Expressions counts;
  for (const engine::RowCheck& check : rules.checks) counts.push_back(count_where(engine::Violates(check)));
  counts.push_back(count_where(plan::MakeCall("not", {rules.IsKept()})));
  const plan::PlanPtr deleted = plan::MakeFilter(change.rows, plan::MakeCall("<", {weight, plan::MakeInt(0)}));
  const Row sums = commit_->engine().Collect(
      {.plan = plan::MakeAggregate(deleted, {}, std::move(counts)), .clock_micros = clock_micros_})[0];
  if (sums.back().is_null()) return 0;
  for (size_t index = 0; index < rules.checks.size(); ++index)
    standing_violations_[rules.check_constraints[index]] += sums[index].integer();
  return -sums.back().integer();
}

void RuleKeeper::JudgeView(const std::vector<delta::AddFile>& added, const std::set<plan::TablePtr>& changed) {
  standing_rows_ += result_->rows_inserted - (is_increment_ ? result_->rows_deleted : 0);
  std::vector<Fault> faults;
  std::vector<plan::PlanPtr> samples;
  for (const lake::ViewRule& rule : view_->rules.on_view) {
    const StagedView staged(*commit_, *view_, added);
    const Judgement judgement = std::visit(Judge{commit_->engine(), staged, Totals(), view_->definition.settings,
                                                 clock_micros_, HeldBefore(rule, changed)},
                                           rule.test);
    violations_[rule.constraint] = standing_violations_[rule.constraint] = judgement.violations;
    if (judgement.violations == 0) continue;
    const std::string statement = fmt::format("{}: {}", Subject(rule.constraint), judgement.fault);
    if (view_->definition.constraints[rule.constraint].action != MismatchAction::kFail) {
      result_->Warn(statement + judgement.evidence, statement);
      continue;
    }
    faults.push_back({.statement = statement, .examples = judgement.evidence});
    if (const plan::PlanPtr sample = SampleOf(rule, judgement)) samples.push_back(sample);
  }
  result_->violations = ByName(violations_);
  if (!faults.empty())
    Fail(faults, samples, "Correct the source rows, or use ON MISMATCH WARN to publish all the same.");
  result_->standing = Totals();
}

bool RuleKeeper::HeldBefore(const lake::ViewRule& rule, const std::set<plan::TablePtr>& changed) const {
  if (!is_increment_ || standing_violations_[rule.constraint] > 0) return false;
  const auto* key = std::get_if<lake::ForeignKey>(&rule.test);
  if (key == nullptr) return true;
  if (!key->parent) return result_->rows_deleted == 0;
  return plan::VolatilityOf(key->parent) == plan::Volatility::kImmutable &&
         std::ranges::none_of(plan::TablesRead(key->parent),
                              [&](const auto& table) { return changed.contains(table); });
}

plan::PlanPtr RuleKeeper::SampleOf(const lake::ViewRule& rule, const Judgement& judgement) const {
  plan::PlanPtr rows;
  if (judgement.rows) {
    rows = lake::ExplainRejection(view_->definition.constraints[rule.constraint].name, judgement.rows);
  } else if (std::holds_alternative<ast::DropLimitRule>(rule.test)) {
    rows = lake::ReadRejects(commit_->lake(), commit_->folder(), view_->schema, rejects_);
  }
  return rows ? plan::MakeLimit(rows, engine::kSampleRows) : nullptr;
}

std::optional<std::vector<lake::SideFile>> RuleKeeper::rejects() const {
  // With none left out, they are all on record even for a view that keeps none.
  return is_sensitive_ && standing_dropped_ > 0 ? std::nullopt : std::optional(rejects_);
}

std::vector<lake::Violations> RuleKeeper::ByName(const std::vector<int64_t>& counts) const {
  std::vector<lake::Violations> named;
  for (size_t index = 0; index < counts.size(); ++index) {
    if (counts[index] > 0) named.push_back({view_->definition.constraints[index].name, counts[index]});
  }
  return named;
}

lake::StandingTotals RuleKeeper::Totals() const {
  return {.rows = standing_rows_, .rows_dropped = standing_dropped_, .violations = ByName(standing_violations_)};
}

std::string RuleKeeper::Subject(size_t constraint) const {
  return fmt::format("constraint {} of {} is violated", Quote(view_->definition.constraints[constraint].name),
                     result_->name.Quoted());
}

void RuleKeeper::Fail(const std::vector<Fault>& faults, const std::vector<plan::PlanPtr>& samples,
                      std::string_view remedy) {
  std::string hint = commit_->base() ? "The view keeps the rows that it had." : "The view was not created.";
  lake::ForgetFailure(commit_->lake(), result_->name);
  if (!result_->is_sensitive && !samples.empty()) {
    try {
      lake::StoreFailure(commit_->lake(), commit_->engine(), result_->name, *view_, samples, clock_micros_);
      hint += fmt::format(" `mlv rejects {}` shows a sample of the rows.", result_->name.ToString());
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kCancelled) throw;
      hint += fmt::format(" A sample of the rows could not be kept: {}.", error.message());
    }
  }
  std::vector<std::string> shown;
  std::vector<std::string> recorded;
  for (const auto& [statement, examples] : faults) {
    shown.push_back(result_->is_sensitive ? statement : statement + examples);
    recorded.push_back(statement);
  }
  throw Error({.code = ErrorCode::kConstraintViolation,
               .message = fmt::to_string(fmt::join(shown, "; ")),
               .hint = fmt::format("{} {}", hint, remedy),
               .without_values = fmt::to_string(fmt::join(recorded, "; "))});
}

std::vector<lake::RuleAction> ActionsOf(const lake::Definition& definition) {
  std::vector<lake::RuleAction> actions;
  actions.reserve(definition.constraints.size());
  for (const lake::Constraint& constraint : definition.constraints)
    actions.push_back({constraint.name, constraint.action});
  return actions;
}

}  // namespace mlv::refresh
