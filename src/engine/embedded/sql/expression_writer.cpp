#include "engine/embedded/sql/expression_writer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "base/overloaded.h"
#include "duck/quoting.h"
#include "engine/embedded/sql/call_writer.h"
#include "engine/embedded/sql/cast_writer.h"
#include "engine/embedded/sql/guards.h"
#include "engine/embedded/sql/window_writer.h"
#include "engine/sql_lists.h"
#include "kernels/registry.h"
#include "plan/functions/resolve.h"
#include "plan/plan.h"

namespace mlv::engine {
namespace {

/// DuckDB computes `x * 0.0` and `x * -0.0` once for both, unless it cannot see that the latter has a constant.
std::string WriteLiteral(const Value& value, const DataType& type, duck::Database& database) {
  const bool is_negative_zero =
      type.IsFloating() && !value.is_null() && value.floating() == 0 && std::signbit(value.floating());
  return is_negative_zero ? kernels::RegisterKernel(database, "negative_zero", {}, type, {}) + "()"
                          : duck::Literal(value, type);
}

/// DuckDB turns `a = b OR (a IS NULL AND b IS NULL)` into `a <=> b`, which is FALSE where the former is NULL. It does
/// not know the pattern once the tests within AND and OR are spelled `NOT (a IS NOT NULL)`.
plan::ExpressionPtr DisguiseNullTests(const plan::ExpressionPtr& logic) {
  return plan::Rewrite(logic, [](const plan::ExpressionPtr& part) -> plan::ExpressionPtr {
    if (plan::IsCallOf(*part, "isnull")) return plan::MakeCall("not", {plan::MakeCall("isnotnull", part->children)});
    return plan::IsCallOf(*part, "and") || plan::IsCallOf(*part, "or") ? nullptr : part;
  });
}

}  // namespace

std::string ColumnName(plan::ColumnId column) { return fmt::format("c{}", column); }

std::string ExpressionWriter::Write(const plan::ExpressionPtr& expression) {
  const plan::Expressions& children = expression->children;
  const Overloaded rules{
      [&](const plan::Literal& literal) { return WriteLiteral(literal.value, expression->type, database_); },
      [&](const plan::ColumnReference& column) {
        const auto argument = lambda_arguments_.find(column.id);
        return argument == lambda_arguments_.end() ? ColumnName(column.id) : argument->second;
      },
      [&](const plan::Cast&) { return WriteCast(Write(children[0]), expression, database_); },
      [&](const plan::Call&) {
        return WriteScalarCall(plan::IsCallOf(*expression, "or") ? *DisguiseNullTests(expression) : *expression);
      },
      [&](const plan::AggregateCall&) { return WriteCall(*expression, *this); },
      [&](const plan::WindowCall&) { return WriteCall(*children[0], *this, WriteOver(*expression, *this)); },
      [&](const plan::Case&) { return WriteCase(*expression); },
      [&](const plan::FieldAccess& field) {
        return fmt::format("struct_extract_at({}, {})", Write(children[0]), field.index + 1);
      },
      [&](const plan::Subquery& subquery) {
        const std::string value = WriteSubquery(*expression, subquery);
        return subquery.kind == plan::SubqueryKind::kIn ? fmt::format("coalesce({}, FALSE)", value) : value;
      },
      [&](const plan::Lambda&) -> std::string { ThrowInternal("a template uses a lambda without applying it"); }};
  return std::visit(rules, expression->node);
}

std::string ExpressionWriter::WriteCondition(const plan::ExpressionPtr& condition,
                                             const std::vector<plan::PlanPtr>& inputs) {
  std::vector<std::string> terms;
  for (const plan::ExpressionPtr& term : GuardTerms(condition, inputs)) {
    const auto* subquery = term->As<plan::Subquery>();
    if (subquery != nullptr && term->children.size() > 1) {
      terms.push_back(fmt::format("EXISTS (SELECT 1 FROM ({}) WHERE {})", write_subquery_(subquery->plan),
                                  WriteRowMatch(*term, *subquery)));
    } else if (plan::IsCallOf(*term, "or")) {
      // Here DuckDB may find `a <=> b` in the term, which makes a hash join.
      terms.push_back(WriteScalarCall(*term));
    } else {
      terms.push_back(subquery != nullptr ? WriteSubquery(*term, *subquery) : Write(term));
    }
  }
  return fmt::format("{}", fmt::join(terms, " AND "));
}

std::string ExpressionWriter::Apply(const plan::Expression& lambda, const std::vector<std::string>& arguments) {
  const auto outer = lambda_arguments_;
  const plan::Columns& parameters = std::get<plan::Lambda>(lambda.node).parameters;
  for (size_t index = 0; index < parameters.size(); ++index) {
    lambda_arguments_[parameters[index].id] =
        fmt::format("CAST({} AS {})", arguments.at(index), duck::TypeName(parameters[index].type));
  }
  std::string body = Write(lambda.children[0]);
  lambda_arguments_ = outer;
  return body;
}

std::string ExpressionWriter::OrderKey(const std::string& value, const DataType& type) {
  if (!type.IsNested()) return value;
  return fmt::format("{}({})", kernels::RegisterKernel(database_, "order_key", {type}, TypeId::kBinary, {}), value);
}

std::string ExpressionWriter::ComputedKey(const std::string& value, const DataType& type) {
  // DuckDB reads a sorted column back from its key, in which -0.0 has become 0.0. It also looks in Parquet's Bloom
  // filters for a number by its bits, and for bytes by their escaped text. None of that happens to a computed value.
  if (type.Is(TypeId::kBinary)) return fmt::format("({} || CAST('' AS BLOB))", value);
  return type.IsFloating() ? fmt::format("({} + 0)", value) : OrderKey(value, type);
}

std::string ExpressionWriter::WriteOrder(std::span<const plan::ExpressionPtr> keys,
                                         std::span<const plan::SortOrder> order) {
  std::vector<std::string> items;
  items.reserve(order.size());
  for (size_t index = 0; index < order.size(); ++index) {
    items.push_back(OrderSql(ComputedKey(Write(keys[index]), keys[index]->type), order[index]));
  }
  return CommaList(items);
}

std::string ExpressionWriter::NewName(std::string_view prefix) { return fmt::format("{}_{}", prefix, ++name_count_); }

std::string ExpressionWriter::WriteScalarCall(const plan::Expression& call) {
  if (const plan::ExpressionPtr guarded = GuardLogic(call)) return Write(guarded);
  const auto* negated = plan::IsCallOf(call, "not") ? call.children[0]->As<plan::Subquery>() : nullptr;
  if (negated == nullptr || negated->kind != plan::SubqueryKind::kIn) return WriteCall(call, *this);
  // In Spark, neither IN nor NOT IN over a subquery is ever NULL.
  return fmt::format("coalesce(NOT {}, FALSE)", WriteSubquery(*call.children[0], *negated));
}

std::string ExpressionWriter::WriteCase(const plan::Expression& choice) {
  const plan::Expressions& parts = choice.children;
  std::string text = "(CASE";
  for (size_t index = 0; index + 1 < parts.size(); index += 2) {
    text += fmt::format(" WHEN {} THEN {}", Write(parts[index]), Write(parts[index + 1]));
  }
  return fmt::format("{} ELSE {} END)", text, Write(parts.back()));
}

std::string ExpressionWriter::WriteRowMatch(const plan::Expression& expression, const plan::Subquery& subquery) {
  std::vector<std::string> equalities;
  for (const plan::Column& column : subquery.plan->columns) {
    equalities.push_back(fmt::format("{} = {}", ComputedKey(Write(expression.children[equalities.size()]), column.type),
                                     ComputedKey(ColumnName(column.id), column.type)));
  }
  return fmt::format("({})", fmt::join(equalities, " AND "));
}

std::string ExpressionWriter::WriteSubquery(const plan::Expression& expression, const plan::Subquery& subquery) {
  const std::string select = write_subquery_(subquery.plan);
  if (subquery.kind == plan::SubqueryKind::kExists) return fmt::format("(EXISTS ({}))", select);
  if (subquery.kind == plan::SubqueryKind::kScalar) return fmt::format("({})", select);
  if (expression.children.size() == 1) {
    const plan::Column& column = subquery.plan->columns[0];
    return fmt::format("({} IN (SELECT {} FROM ({})))", ComputedKey(Write(expression.children[0]), column.type),
                       ComputedKey(ColumnName(column.id), column.type), select);
  }
  // DuckDB's IN over several columns does not give NULL where SQL's does.
  return fmt::format(
      "(CASE WHEN EXISTS (SELECT 1 FROM ({0}) WHERE {1}) THEN TRUE "
      "WHEN EXISTS (SELECT 1 FROM ({0}) WHERE {1} IS NULL) THEN NULL ELSE FALSE END)",
      select, WriteRowMatch(expression, subquery));
}

}  // namespace mlv::engine
