#include "plan/collations.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"
#include "plan/functions/function.h"

namespace mlv::plan {
namespace {

bool IsCollated(const DataType& type) { return type.Contains(TextKind::kCollated); }

/// Whether no collation of the operands can change the result, or be lost on the way to it.
bool IgnoresCollation(const Expression& expression) {
  const auto* aggregate = expression.As<AggregateCall>();
  return expression.As<Cast>() != nullptr || expression.As<FieldAccess>() != nullptr ||
         IsCallOf(expression, "isnull") || IsCallOf(expression, "isnotnull") ||
         (aggregate != nullptr && aggregate->call.function->name == "count" && !aggregate->distinct);
}

class CollationChecker {
 public:
  explicit CollationChecker(PlanPtr root) : root_(std::move(root)) {}

  void Check(const Plan& node) const {
    for (const ExpressionPtr& root : ExpressionsOf(node)) {
      // A projection passes a value on with its collation. Every other node compares or takes apart its expressions.
      if (node.As<Project>() == nullptr) RefuseValue(*root);
      CheckOperands(*root);
    }
    if (node.As<Distinct>() == nullptr && node.As<SetOperation>() == nullptr && node.As<Recursion>() == nullptr) return;
    for (const PlanPtr& input : node.inputs) RefuseColumns(*input);
  }

 private:
  void CheckOperands(const Expression& expression) const {
    const auto* subquery = expression.As<Subquery>();
    if (subquery != nullptr && subquery->kind != SubqueryKind::kExists) RefuseColumns(*subquery->plan);
    for (const ExpressionPtr& operand : expression.children) {
      if (!IgnoresCollation(expression)) RefuseValue(*operand);
      CheckOperands(*operand);
    }
  }

  void RefuseColumns(const Plan& node) const {
    for (const ExpressionPtr& column : MakeReferences(node.columns)) RefuseValue(*column);
  }

  void RefuseValue(const Expression& value) const {
    if (IsCollated(value.type)) ThrowCollated("comparing or computing with", NameOf(value));
  }

  /// Names a collated value for the error. Only a column, or a field of one, can have a collation.
  std::string NameOf(const Expression& value) const {
    if (const auto* field = value.As<FieldAccess>()) return value.children[0]->type.fields()[field->index].name;
    std::string name;
    VisitPlans(root_, [&](const PlanPtr& node) {
      const auto column = std::ranges::find(node->columns, std::get<ColumnReference>(value.node).id, &Column::id);
      if (name.empty() && column != node->columns.end()) name = column->name;
    });
    return name;
  }

  PlanPtr root_;
};

}  // namespace

PlanPtr RefuseCollatedUse(PlanPtr plan) {
  const CollationChecker checker(plan);
  VisitPlans(plan, [&](const PlanPtr& node) { checker.Check(*node); });
  return plan;
}

ExpressionPtr RefuseCollatedUse(ExpressionPtr expression, const Columns& columns) {
  RefuseCollatedUse(MakeProject(MakePlan(Values{}, columns), {expression}, {"value"}));
  return expression;
}

void ThrowCollated(std::string_view use, std::string_view column) {
  throw Error(
      {.code = ErrorCode::kUnsupported,
       .message = fmt::format("{} the column {}, which has a collation, is not supported", use, Quote(column)),
       .hint = "CAST it AS STRING to compare it by its bytes, and apply lower() to that to ignore letter case."});
}

}  // namespace mlv::plan
