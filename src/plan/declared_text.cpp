#include "plan/declared_text.h"

#include <algorithm>

#include "base/text.h"
#include "plan/constant.h"
#include "plan/functions/resolve.h"
#include "plan/plan.h"
#include "plan/texts_within.h"

namespace mlv::plan {
namespace {

bool IsChar(const DataType& type) { return type.text_kind() == TextKind::kChar; }

bool IsCharColumn(const ExpressionPtr& operand) {
  return operand->As<ColumnReference>() != nullptr && IsChar(operand->type);
}

/// The number of characters that the longest of the operands has.
ExpressionPtr GreatestLength(const Expressions& operands) {
  int known = 0;
  Expressions lengths;
  for (const ExpressionPtr& operand : operands) {
    const std::optional<Value> value = EvaluateConstant(operand);
    if (IsCharColumn(operand)) {
      known = std::max(known, operand->type.length());
    } else if (!value) {
      lengths.push_back(MakeCall("length", {operand}));
    } else if (!value->is_null()) {
      known = std::max(known, static_cast<int>(CountCharacters(value->text())));
    }
  }
  lengths.push_back(MakeInt(known));
  return lengths.size() == 1 ? lengths[0] : MakeCall("greatest", std::move(lengths));
}

}  // namespace

ExpressionPtr PadChars(const ExpressionPtr& value, const DataType& declared) {
  const auto pad = [](const ExpressionPtr& text, const DataType& type) {
    return MakeCall("padded", {text, MakeInt(type.length())});
  };
  return ReplaceTextsWithin(value, declared, {.is_wanted = IsChar, .visit = pad});
}

PlanPtr WithPaddedChars(PlanPtr plan) {
  const auto has_char = [](const Column& column) { return column.type.Contains(TextKind::kChar); };
  if (std::ranges::none_of(plan->columns, has_char)) return plan;
  Project project;
  Columns columns;
  for (const Column& column : plan->columns) {
    project.expressions.push_back(PadChars(MakeReference(column), column.type));
    columns.push_back(NewColumn(column.name, column.type));
  }
  return MakePlan(std::move(project), std::move(columns), {std::move(plan)});
}

ExpressionPtr FitsLengths(const ExpressionPtr& value, const DataType& declared) {
  const auto fits = [](const ExpressionPtr& text, const DataType& type) {
    return MakeCall("<=", {MakeCall("length", {text}), MakeInt(type.length())});
  };
  return AllTextsWithin(value, declared, {.is_wanted = &DataType::HasLengthLimit, .visit = fits});
}

Expressions PadForComparison(Expressions operands) {
  const auto takes_part = [](const ExpressionPtr& operand) {
    const bool is_text = operand->type.Is(TypeId::kString) || operand->type.Is(TypeId::kNull);
    return IsCharColumn(operand) || (is_text && IsConstant(operand));
  };
  if (std::ranges::none_of(operands, IsCharColumn) || !std::ranges::all_of(operands, takes_part)) return operands;
  const auto is_like_first = [&](const ExpressionPtr& operand) {
    return IsCharColumn(operand) && operand->type.length() == operands[0]->type.length();
  };
  if (std::ranges::all_of(operands, is_like_first)) return operands;
  const ExpressionPtr length = GreatestLength(operands);
  for (ExpressionPtr& operand : operands) operand = MakeCall("padded", {operand, length});
  return operands;
}

}  // namespace mlv::plan
