#include "engine/embedded/sql/guards.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/append.h"
#include "engine/embedded/sql/raising.h"
#include "plan/functions/function.h"
#include "plan/functions/resolve.h"
#include "plan/plan.h"

namespace mlv::engine {
namespace {

/// Joins the terms with a binary `function` as a balanced tree, so that a long chain does not nest deeply.
plan::ExpressionPtr ChainInOrder(std::string_view function, std::span<const plan::ExpressionPtr> terms) {
  if (terms.size() == 1) return terms[0];
  const size_t half = terms.size() / 2;
  return plan::MakeCall(function,
                        {ChainInOrder(function, terms.first(half)), ChainInOrder(function, terms.subspan(half))});
}

/// Returns an expression that tests the guards one by one, and is `value` if all are TRUE and otherwise NULL.
plan::ExpressionPtr WhereAllHold(const plan::Expressions& guards, const plan::ExpressionPtr& value) {
  if (guards.empty()) return value;
  plan::Expressions branches;
  for (const plan::ExpressionPtr& guard : guards) {
    const plan::ExpressionPtr holds = plan::MakeCall("coalesce", {guard, plan::MakeBoolean(false)});
    Append(branches, {plan::MakeCall("not", {holds}), plan::MakeNull(value->type)});
  }
  branches.push_back(value);
  return plan::MakeExpression(plan::Case{}, value->type, std::move(branches));
}

/// A term with a subquery or a random call cannot be repeated as the guard of another.
bool IsSubqueryOrRandom(const plan::Expression& part) {
  return part.As<plan::Subquery>() != nullptr || IsRandomCall(part);
}

class TermGuards {
 public:
  explicit TermGuards(const std::vector<plan::PlanPtr>& inputs) {
    for (const plan::PlanPtr& input : inputs) AddSides(*input);
  }

  plan::Expressions Guard(const plan::Expressions& terms) {
    plan::Expressions guarded;
    // For each set of sides, the last term on it that can raise. The earlier ones are among its guards.
    std::map<Sides, size_t> last_raising;
    for (size_t index = 0; index < terms.size(); ++index) {
      const plan::ExpressionPtr& term = terms[index];
      const Sides sides = SidesOf(term);
      if (!CanRaise(term) || plan::AnyOf(term, IsSubqueryOrRandom)) {
        guarded.push_back(term);
      } else if (sides.size() > 1 && plan::IsCallOf(*term, "=")) {
        // It must stay an equality to become a hash join.
        const auto earlier = std::span(terms).first(index);
        guarded.push_back(plan::MakeExpression(
            term->node, term->type, {GuardedBy(earlier, term->children[0]), GuardedBy(earlier, term->children[1])}));
      } else {
        last_raising[sides] = index;
      }
    }
    for (const auto& [sides, index] : last_raising) {
      guarded.push_back(plan::MakeCall("kept in place", {GuardedBy(std::span(terms).first(index), terms[index])}));
    }
    return guarded;
  }

 private:
  using Sides = std::set<const plan::Plan*>;

  void AddSides(const plan::Plan& node) {
    if (node.As<plan::Join>() != nullptr) {
      for (const plan::PlanPtr& input : node.inputs) AddSides(*input);
    } else {
      for (const plan::Column& column : node.columns) side_of_column_[column.id] = &node;
    }
  }

  Sides SidesOf(const plan::ExpressionPtr& expression) const {
    Sides sides;
    plan::AnyOf(expression, [&](const plan::Expression& part) {
      const auto* column = part.As<plan::ColumnReference>();
      const auto side = column != nullptr ? side_of_column_.find(column->id) : side_of_column_.end();
      if (side != side_of_column_.end()) sides.insert(side->second);
      return false;
    });
    return sides;
  }

  plan::ExpressionPtr GuardedBy(std::span<const plan::ExpressionPtr> earlier, const plan::ExpressionPtr& value) const {
    if (!CanRaise(value)) return value;
    const Sides sides = SidesOf(value);
    plan::Expressions guards;
    for (const plan::ExpressionPtr& term : earlier) {
      if (!plan::AnyOf(term, IsSubqueryOrRandom) && std::ranges::includes(sides, SidesOf(term))) guards.push_back(term);
    }
    return WhereAllHold(guards, value);
  }

  std::map<plan::ColumnId, const plan::Plan*> side_of_column_;
};

}  // namespace

bool IsRandomCall(const plan::Expression& node) {
  const auto* call = node.As<plan::Call>();
  return call != nullptr && call->function->volatility == plan::Volatility::kRandom;
}

plan::ExpressionPtr GuardLogic(const plan::Expression& call) {
  const bool is_and = plan::IsCallOf(call, "and");
  if (!is_and && !plan::IsCallOf(call, "or")) return nullptr;
  if (std::ranges::none_of(std::span(call.children).subspan(1), CanRaise)) return nullptr;
  return ChainInOrder(is_and ? "and then" : "or else", call.children);
}

plan::Expressions GuardTerms(const plan::ExpressionPtr& condition, const std::vector<plan::PlanPtr>& inputs) {
  const plan::Expressions terms = plan::SplitConjunction(condition);
  return CanRaise(condition) ? TermGuards(inputs).Guard(terms) : terms;
}

}  // namespace mlv::engine
