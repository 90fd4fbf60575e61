#include "plan/expression.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>
#include <ranges>
#include <utility>

#include "base/append.h"
#include "base/overloaded.h"
#include "plan/functions/function.h"

namespace mlv::plan {
namespace {

bool AreSameLiteral(const Value& left, const Value& right, const DataType& type) {
  if (left != right) return false;
  return !type.IsFloating() || left.is_null() || std::signbit(left.floating()) == std::signbit(right.floating());
}

/// Compares the structure of two expressions. The parameters of corresponding lambdas count as equal.
class Equivalence {
 public:
  bool Holds(const ExpressionPtr& left, const ExpressionPtr& right) {
    if (left == right) return true;
    if (left->node.index() != right->node.index() || left->type != right->type || !HaveSameNode(*left, *right)) {
      return false;
    }
    const auto holds = [&](const ExpressionPtr& one, const ExpressionPtr& other) { return Holds(one, other); };
    const bool commutes = IsCallOf(*left, "+") || IsCallOf(*left, "*");
    return std::ranges::equal(left->children, right->children, holds) ||
           (commutes && std::ranges::equal(left->children, right->children | std::views::reverse, holds));
  }

 private:
  bool HaveSameNode(const Expression& left, const Expression& right) {
    const Overloaded rules{
        [&](const Literal& literal) { return AreSameLiteral(literal.value, right.As<Literal>()->value, left.type); },
        [&](const ColumnReference& column) {
          const auto renamed = parameters_.find(column.id);
          return (renamed == parameters_.end() ? column.id : renamed->second) == right.As<ColumnReference>()->id;
        },
        [&](const Call& call) { return call == *right.As<Call>() && call.function->volatility != Volatility::kRandom; },
        [&](const Case&) { return true; },
        [&](const FieldAccess& field) { return field.index == right.As<FieldAccess>()->index; },
        [&](const Lambda& lambda) { return PairParameters(lambda.parameters, right.As<Lambda>()->parameters); },
        [&](const Subquery& query) {
          return query.kind == right.As<Subquery>()->kind && query.plan == right.As<Subquery>()->plan;
        },
        [&]<typename Kind>(const Kind& node) { return node == *right.As<Kind>(); }};
    return std::visit(rules, left.node);
  }

  bool PairParameters(const Columns& left, const Columns& right) {
    if (left.size() != right.size()) return false;
    for (size_t index = 0; index < left.size(); ++index) parameters_[left[index].id] = right[index].id;
    return true;
  }

  std::map<ColumnId, ColumnId> parameters_;
};

}  // namespace

Column NewColumn(std::string name, DataType type) {
  static std::atomic<ColumnId> last_id = 0;
  return {.id = ++last_id, .name = std::move(name), .type = std::move(type)};
}

ExpressionPtr MakeExpression(Expression::Node node, DataType type, Expressions children) {
  // Only a column, or a field of one, keeps the CHAR length or collation with which it was declared.
  if (!std::holds_alternative<ColumnReference>(node) && !std::holds_alternative<FieldAccess>(node)) {
    type = type.WithPlainText();
  }
  return std::make_shared<const Expression>(std::move(node), std::move(type), std::move(children));
}

ExpressionPtr MakeLiteral(Value value, DataType type) {
  return MakeExpression(Literal{std::move(value)}, std::move(type));
}

ExpressionPtr MakeNull(DataType type) { return MakeLiteral(Value(), std::move(type)); }
ExpressionPtr MakeBoolean(bool value) { return MakeLiteral(Value(value), TypeId::kBoolean); }
ExpressionPtr MakeInt(int value) { return MakeLiteral(Value(value), TypeId::kInt); }
ExpressionPtr MakeString(std::string text) { return MakeLiteral(Value(std::move(text)), TypeId::kString); }
ExpressionPtr MakeReference(const Column& column) { return MakeExpression(ColumnReference{column.id}, column.type); }

Expressions MakeReferences(const Columns& columns) {
  Expressions references;
  references.reserve(columns.size());
  for (const Column& column : columns) references.push_back(MakeReference(column));
  return references;
}

ExpressionPtr MakeIf(ExpressionPtr condition, ExpressionPtr result, ExpressionPtr otherwise) {
  const DataType type = result->type;
  return MakeExpression(Case{}, type, {std::move(condition), std::move(result), std::move(otherwise)});
}

ExpressionPtr MakeIsNotTrue(ExpressionPtr condition) {
  return MakeIf(std::move(condition), MakeBoolean(false), MakeBoolean(true));
}

ExpressionPtr MakeFieldAccess(ExpressionPtr operand, size_t index) {
  const DataType type = operand->type.fields().at(index).type;
  return MakeExpression(FieldAccess{index}, type, {std::move(operand)});
}

bool IsCallOf(const Expression& expression, std::string_view name) {
  const auto* call = expression.As<Call>();
  return call != nullptr && call->function->name == name;
}

bool IsInSubquery(const Expression& expression) {
  const auto* subquery = expression.As<Subquery>();
  return subquery != nullptr && subquery->kind == SubqueryKind::kIn;
}

Expressions SplitConjunction(const ExpressionPtr& predicate) {
  if (!IsCallOf(*predicate, "and")) return {predicate};
  Expressions terms;
  for (const ExpressionPtr& child : predicate->children) Append(terms, SplitConjunction(child));
  return terms;
}

std::vector<DataType> TypesOf(const Expressions& expressions) {
  std::vector<DataType> types;
  types.reserve(expressions.size());
  for (const ExpressionPtr& expression : expressions) types.push_back(expression->type);
  return types;
}

bool AreEquivalent(const ExpressionPtr& left, const ExpressionPtr& right) { return Equivalence().Holds(left, right); }

bool AnyOf(const ExpressionPtr& expression, const std::function<bool(const Expression&)>& test) {
  return test(*expression) ||
         std::ranges::any_of(expression->children, [&](const ExpressionPtr& child) { return AnyOf(child, test); });
}

ExpressionPtr Rewrite(const ExpressionPtr& expression,
                      const std::function<ExpressionPtr(const ExpressionPtr&)>& replace) {
  if (ExpressionPtr replacement = replace(expression)) return replacement;
  Expressions children;
  children.reserve(expression->children.size());
  for (const ExpressionPtr& child : expression->children) children.push_back(Rewrite(child, replace));
  if (children == expression->children) return expression;
  return MakeExpression(expression->node, expression->type, std::move(children));
}

}  // namespace mlv::plan
