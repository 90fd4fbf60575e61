#include "plan/constant.h"

#include <fmt/format.h>

#include "base/error_code.h"
#include "base/value_text.h"
#include "plan/functions/function.h"

namespace mlv::plan {
namespace {

std::optional<Int128> EvaluateArithmetic(std::string_view name, const Value::Items& operands) {
  if (name == "negative") return -Int128{operands[0].integer()};
  if (name == "+") return Int128{operands[0].integer()} + operands[1].integer();
  if (name == "-") return Int128{operands[0].integer()} - operands[1].integer();
  if (name == "*") return Int128{operands[0].integer()} * operands[1].integer();
  return std::nullopt;
}

std::optional<Value> EvaluateCall(std::string_view name, Value::Items operands, const DataType& type) {
  if (name == "array" || name == "named_struct") return Value(std::move(operands));
  for (const Value& operand : operands) {
    if (operand.is_null()) return std::nullopt;
  }
  if (name == "concat" && type.Is(TypeId::kString)) {
    std::string text;
    for (const Value& operand : operands) text += operand.text();
    return Value(std::move(text));
  }
  const std::optional<Int128> number = type.IsIntegral() ? EvaluateArithmetic(name, operands) : std::nullopt;
  if (!number || !FitsIntegral(*number, type.id())) return std::nullopt;
  return Value(static_cast<int64_t>(*number));
}

Value RequireConstant(const ExpressionPtr& expression, bool has_type, std::string_view role, std::string_view kind) {
  std::optional<Value> value = has_type ? EvaluateConstant(expression) : std::nullopt;
  if (!value || value->is_null()) {
    throw Error(ErrorCode::kTypeMismatch, fmt::format("{} must be a literal {}", role, kind));
  }
  return std::move(*value);
}

}  // namespace

bool IsConstant(const ExpressionPtr& expression) {
  return !AnyOf(expression, [](const Expression& part) {
    const auto* call = part.As<Call>();
    return part.As<ColumnReference>() != nullptr || part.As<Subquery>() != nullptr ||
           part.As<AggregateCall>() != nullptr ||
           (call != nullptr && call->function->volatility == Volatility::kRandom);
  });
}

std::optional<Value> EvaluateConstant(const ExpressionPtr& expression) {
  if (const auto* literal = expression->As<Literal>()) return literal->value;
  Value::Items operands;
  for (const ExpressionPtr& child : expression->children) {
    std::optional<Value> operand = EvaluateConstant(child);
    if (!operand) return std::nullopt;
    operands.push_back(std::move(*operand));
  }
  if (const auto* cast = expression->As<Cast>()) {
    return CastValue(operands[0],
                     {expression->children[0]->type, expression->type, cast->mode, TimeZone::Get(cast->time_zone)});
  }
  const auto* call = expression->As<Call>();
  return call != nullptr ? EvaluateCall(call->function->name, std::move(operands), expression->type) : std::nullopt;
}

int64_t RequireConstantInteger(const ExpressionPtr& expression, std::string_view role) {
  return RequireConstant(expression, expression->type.IsIntegral(), role, "integer").integer();
}

std::string RequireConstantString(const ExpressionPtr& expression, std::string_view role) {
  return RequireConstant(expression, expression->type.Is(TypeId::kString), role, "string").text();
}

}  // namespace mlv::plan
