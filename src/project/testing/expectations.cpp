#include "project/testing/expectations.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error_code.h"
#include "base/text.h"

namespace mlv::project::testing {
namespace {

bool Covers(const ast::Expectation& expectation, const std::string& rule) {
  return !expectation.name || EqualsIgnoreCase(expectation.name->name, rule);
}

std::vector<std::string> BrokenRules(const Outcome& outcome, MismatchAction action) {
  std::vector<std::string> names;
  for (const lake::RuleAction& rule : outcome.counts.rules) {
    const bool is_broken =
        std::ranges::count(outcome.counts.violations, rule.constraint, &lake::Violations::constraint) > 0;
    if (is_broken && rule.action == action) names.push_back(rule.constraint);
  }
  return names;
}

bool BreaksExpectedRule(const ast::Expectation& expectation, const Outcome& outcome, MismatchAction action) {
  return std::ranges::any_of(BrokenRules(outcome, action), [&](const auto& rule) { return Covers(expectation, rule); });
}

/// The action that an expectation implies, and the verb for it in messages.
std::pair<MismatchAction, const char*> ActionExpected(ast::Expected kind) {
  if (kind == ast::Expected::kRejects) return {MismatchAction::kDrop, "drops rows"};
  if (kind == ast::Expected::kWarning) return {MismatchAction::kWarn, "warns"};
  return {MismatchAction::kFail, "fails"};
}

std::string ExpectedRule(const ast::Expectation& expectation) {
  return expectation.name ? "the rule " + Quote(expectation.name->name) : "a rule";
}

std::optional<Mismatch> JudgeFailure(const ast::Expectation& expectation, const Outcome& outcome) {
  const bool is_by_rule = expectation.kind == ast::Expected::kFailure;
  const std::string code(is_by_rule ? ErrorCodeName(ErrorCode::kConstraintViolation) : expectation.name.value().name);
  if (outcome.error && ErrorCodeName(outcome.error->code()) == code &&
      (!is_by_rule || BreaksExpectedRule(expectation, outcome, MismatchAction::kFail))) {
    return std::nullopt;
  }
  return Mismatch{.message = fmt::format("{} was expected to fail {}, but {}", outcome.counts.name.ToString(),
                                         is_by_rule ? "by " + ExpectedRule(expectation) : "with " + code,
                                         outcome.error ? "failed with " + outcome.error->Headline() : "succeeded")};
}

std::optional<Mismatch> JudgeWarnings(const ast::Expectation& expectation, const Outcome& outcome) {
  const bool is_wanted = expectation.kind == ast::Expected::kWarning;
  if (BreaksExpectedRule(expectation, outcome, MismatchAction::kWarn) == is_wanted) return std::nullopt;
  const std::vector<std::string> broken = BrokenRules(outcome, MismatchAction::kWarn);
  return Mismatch{.message = fmt::format("{} was expected {}, but {} did", outcome.counts.name.ToString(),
                                         is_wanted ? "to warn by " + ExpectedRule(expectation) : "not to warn",
                                         broken.empty() ? "no rule" : QuoteAll(broken))};
}

Rows ExpectedRejects(const ast::Expectation& expectation, const Rows& rejects) {
  Rows chosen{.columns = {rejects.columns.begin() + 1, rejects.columns.end()}};
  for (const Row& row : rejects.rows) {
    if (std::ranges::any_of(row[0].items(), [&](const Value& rule) { return Covers(expectation, rule.text()); }))
      chosen.rows.emplace_back(row.begin() + 1, row.end());
  }
  return chosen;
}

std::optional<Mismatch> JudgeRows(const Rows& expected, const Rows& actual, const std::string& subject) {
  RowDiff difference = CompareRows(expected, WithColumns(actual, expected.columns));
  if (difference.empty()) return std::nullopt;
  return Mismatch{
      .message = fmt::format("{} differ: {} missing, {} unexpected", subject, WithThousands(difference.missing.count),
                             WithThousands(difference.unexpected.count)),
      .rows = std::move(difference)};
}

}  // namespace

void RequireExpectedRule(const ast::Expectation& expectation, const std::vector<lake::Constraint>& rules,
                         const lake::ObjectName& view) {
  if (!expectation.name || expectation.kind == ast::Expected::kError) return;
  const auto [action, verb] = ActionExpected(expectation.kind);
  std::vector<std::string> names;
  for (const lake::Constraint& rule : rules) {
    if (rule.action != action) continue;
    if (Covers(expectation, rule.name)) return;
    names.push_back(rule.name);
  }
  throw Error({.code = ErrorCode::kInvalidProject,
               .message = fmt::format("{} has no rule {} that {}", view.Quoted(), Quote(expectation.name->name), verb),
               .position = expectation.name->position,
               .hint = names.empty() ? "" : fmt::format("Those that do are {}.", QuoteAll(names))});
}

std::optional<Mismatch> Judge(const ast::Expectation& expectation, const Rows& rows, const Outcome& outcome) {
  const std::string view = outcome.counts.name.ToString();
  if (expectation.expects_failure()) return JudgeFailure(expectation, outcome);
  if (outcome.error) return Mismatch{.message = fmt::format("{} failed with {}", view, outcome.error->Headline())};
  if (expectation.kind == ast::Expected::kRows) return JudgeRows(rows, outcome.rows, "the rows of " + view);
  if (expectation.kind != ast::Expected::kRejects) return JudgeWarnings(expectation, outcome);
  return JudgeRows(
      rows, ExpectedRejects(expectation, outcome.rejects),
      fmt::format("the rejects of {}{}", view, expectation.name ? " by " + ExpectedRule(expectation) : ""));
}

}  // namespace mlv::project::testing
