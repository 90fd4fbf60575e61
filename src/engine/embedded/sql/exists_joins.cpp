#include "engine/embedded/sql/exists_joins.h"

#include <algorithm>
#include <array>
#include <optional>

#include "engine/embedded/sql/raising.h"
#include "engine/shared_plans.h"
#include "plan/transform.h"

namespace mlv::engine {
namespace {

/// Whether the term compares a value of one side with a value of the other. DuckDB keeps a hash join for such terms
/// only, and for any other compares every pair of rows.
bool ComparesSides(const plan::ExpressionPtr& term, const plan::Columns& one, const plan::Columns& other) {
  const bool is_unequal = plan::IsCallOf(*term, "not") && plan::IsCallOf(*term->children[0], "=");
  const plan::Expression& comparison = is_unequal ? *term->children[0] : *term;
  const auto is_called = [&](std::string_view name) { return plan::IsCallOf(comparison, name); };
  if (std::ranges::none_of(std::array{"=", "<", "<=", ">", ">="}, is_called)) return false;
  const auto reads_only = [&](size_t operand, const plan::Columns& columns) {
    const plan::ExpressionPtr& value = comparison.children[operand];
    return plan::IsOver(value, columns) && !plan::ColumnsIn(value).empty();
  };
  return (reads_only(0, one) && reads_only(1, other)) || (reads_only(0, other) && reads_only(1, one));
}

/// The right side and the condition of a semi or anti join.
struct Match {
  plan::JoinKind kind;
  plan::PlanPtr candidates;
  plan::ExpressionPtr condition;
};

/// Returns the join for a term over the `outer` columns, or nothing unless it is an EXISTS that a hash join can
/// compute.
std::optional<Match> MatchOf(const plan::ExpressionPtr& term, const plan::Columns& outer) {
  const bool is_negated = plan::IsCallOf(*term, "not");
  const auto* subquery = (is_negated ? term->children[0] : term)->As<plan::Subquery>();
  if (subquery == nullptr || subquery->kind != plan::SubqueryKind::kExists) return std::nullopt;
  plan::PlanPtr node = subquery->plan;
  while (node->As<plan::Project>() != nullptr) node = node->inputs[0];
  const auto* filter = node->As<plan::Filter>();
  if (filter == nullptr || !StandsAlone(node->inputs[0])) return std::nullopt;

  const plan::PlanPtr& candidates = node->inputs[0];
  plan::Expressions own;
  plan::Expressions links;
  for (const plan::ExpressionPtr& part : plan::SplitConjunction(filter->predicate)) {
    (plan::IsOver(part, candidates->columns) ? own : links).push_back(part);
  }
  const auto suits_join = [&](const plan::ExpressionPtr& link) {
    return ComparesSides(link, outer, candidates->columns) && !CanRaise(link) && !plan::HasSubquery(link);
  };
  const auto is_equality = [](const plan::ExpressionPtr& link) { return plan::IsCallOf(*link, "="); };
  if (!std::ranges::all_of(links, suits_join) || std::ranges::none_of(links, is_equality)) return std::nullopt;
  return Match{is_negated ? plan::JoinKind::kAnti : plan::JoinKind::kSemi,
               plan::MakeFilter(candidates, plan::MakeConjunction(std::move(own))),
               plan::MakeConjunction(std::move(links))};
}

}  // namespace

plan::PlanPtr JoinForExists(const plan::PlanPtr& node) {
  const plan::ExpressionPtr& predicate = node->As<plan::Filter>()->predicate;
  // DuckDB refuses a semi or anti join that takes part in a correlation.
  if (!plan::HasSubquery(predicate) || !StandsAlone(node)) return node;
  plan::Expressions others;
  std::vector<Match> matches;
  for (const plan::ExpressionPtr& term : plan::SplitConjunction(predicate)) {
    if (std::optional<Match> match = MatchOf(term, node->columns)) {
      matches.push_back(std::move(*match));
    } else {
      others.push_back(term);
    }
  }
  if (matches.empty()) return node;
  plan::PlanPtr rows = plan::MakeFilter(node->inputs[0], plan::MakeConjunction(std::move(others)));
  for (const Match& match : matches) rows = plan::MakeJoin(match.kind, rows, match.candidates, match.condition);
  return rows;
}

}  // namespace mlv::engine
