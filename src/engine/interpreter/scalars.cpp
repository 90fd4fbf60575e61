#include "engine/interpreter/scalars.h"

#include <algorithm>

#include "base/overloaded.h"

namespace mlv::engine::interpreter {
namespace {

bool IsMembershipSubquery(const plan::Expression& expression) {
  const auto* subquery = expression.As<plan::Subquery>();
  return subquery != nullptr && subquery->kind == plan::SubqueryKind::kIn;
}

}  // namespace

Cells Scalars::Compute(const plan::ExpressionPtr& expression, const Rows& rows) {
  const Overloaded rules{
      [&](const plan::Literal& literal) { return arena_.Constant(literal.value, expression->type, rows.count); },
      [&](const plan::ColumnReference& column) { return rows.Get(column.id); },
      [&](const plan::Cast& cast) { return ComputeCast(*expression, cast, rows); },
      [&](const plan::Case&) { return ComputeCase(*expression, rows); },
      [&](const plan::Call& call) { return ComputeScalarCall(*expression, call, rows); },
      [&](const plan::Subquery&) {
        const Cells result = run_subquery_(*expression, rows);
        return IsMembershipSubquery(*expression) ? HasOutcome(result, true, rows.count) : result;
      },
      [](const auto&) -> Cells { throw Declined(); }};
  return std::visit(rules, expression->node);
}

Operands Scalars::Compute(std::span<const plan::ExpressionPtr> expressions, const Rows& rows) {
  Operands operands{.count = rows.count};
  for (const plan::ExpressionPtr& expression : expressions) {
    operands.cells.push_back(Compute(expression, rows));
    operands.types.push_back(expression->type);
    Require(operands.cells.back()->IsStoredAs(expression->type));
  }
  return operands;
}

Positions Scalars::Select(const plan::ExpressionPtr& condition, const Rows& rows) {
  const Cells holds = Compute(condition, rows);
  Positions selected;
  for (uint32_t row = 0; row < rows.count; ++row) {
    if (IsTrue(holds, row)) selected.push_back(row);
  }
  return selected;
}

Rows Scalars::Filter(const plan::ExpressionPtr& condition, const Rows& rows) {
  const Positions selected = Select(condition, rows);
  return selected.size() == rows.count ? rows : arena_.Gather(rows, selected);
}

Cells Scalars::ComputeConstants(std::span<const plan::ExpressionPtr> constants, const DataType& type) {
  duck::Vector& values = arena_.New(type, constants.size());
  for (size_t row = 0; row < constants.size(); ++row) {
    const auto* literal = constants[row]->As<plan::Literal>();
    Require(constants[row]->type == type);
    values.Set(row, literal != nullptr ? literal->value : Compute(constants[row], {.count = 1})->Get(0));
  }
  return &values;
}

Cells Scalars::ComputeCast(const plan::Expression& expression, const plan::Cast& cast, const Rows& rows) {
  const Operands operand = Compute(expression.children, rows);
  if (operand.types[0] == expression.type) return operand.cells[0];
  const plan::Settings settings{.ansi = cast.mode == CastMode::kAnsi, .time_zone = cast.time_zone};
  return RunKernel(cast.mode == CastMode::kTry ? "try_cast" : "cast", settings, operand, expression.type, arena_);
}

Cells Scalars::ComputeCase(const plan::Expression& expression, const Rows& rows) {
  const plan::Expressions& parts = expression.children;
  const auto otherwise = static_cast<uint32_t>(parts.size() / 2);
  Positions choices(rows.count, otherwise);
  plan::Expressions results;
  for (uint32_t branch = 0; branch < otherwise; ++branch) {
    for (const uint32_t row : Select(parts[size_t{2} * branch], rows)) choices[row] = std::min(choices[row], branch);
    results.push_back(parts[(size_t{2} * branch) + 1]);
  }
  results.push_back(parts.back());
  return Choose(Compute(results, rows), choices, arena_);
}

Cells Scalars::ComputeScalarCall(const plan::Expression& expression, const plan::Call& call, const Rows& rows) {
  const plan::Expressions& arguments = expression.children;
  // In Spark, neither IN nor NOT IN over a subquery is ever NULL.
  if (plan::IsCallOf(expression, "not") && IsMembershipSubquery(*arguments[0]))
    return HasOutcome(run_subquery_(*arguments[0], rows), false, rows.count);
  if (plan::IsCallOf(expression, "in")) {
    const auto items = std::span(arguments).subspan(1);
    return TestMembership(Compute(arguments[0], rows), rows.count, ComputeConstants(items, arguments[0]->type),
                          items.size(), arena_);
  }
  return ComputeCall(call, Compute(arguments, rows), expression.type, arena_);
}

Cells Scalars::HasOutcome(Cells test, bool outcome, size_t count) {
  const duck::Vector& result = arena_.New(TypeId::kBoolean, count);
  for (size_t row = 0; row < count; ++row)
    result.data<bool>()[row] = !test->IsNull(row) && test->data<bool>()[row] == outcome;
  return &result;
}

}  // namespace mlv::engine::interpreter
