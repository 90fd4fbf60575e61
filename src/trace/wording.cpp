#include "trace/wording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "base/value_text.h"
#include "plan/functions/function.h"
#include "plan/transform.h"

namespace mlv::trace {

Wording::Wording(const plan::PlanPtr& query) {
  plan::VisitPlans(query, [&](const plan::PlanPtr& node) {
    for (const plan::Column& column : node->columns) names_.emplace(column.id, column.name);
    const plan::Expressions values = plan::ExpressionsOf(*node);
    if (node->As<plan::Window>() == nullptr && node->As<plan::Project>() == nullptr) return;
    auto column = node->columns.end() - std::ssize(values);
    for (const plan::ExpressionPtr& value : values) {
      const plan::ColumnId id = (column++)->id;
      if (const auto* reference = value->As<plan::ColumnReference>(); reference && ranks_.contains(reference->id))
        ranks_.insert(id);
      if (value->As<plan::WindowCall>() == nullptr) continue;
      const plan::FunctionSpec& function = *std::get<plan::AggregateCall>(value->children[0]->node).call.function;
      names_[id] = fmt::format("{}() OVER (...)", function.name);
      if (function.IsRank()) ranks_.insert(id);
    }
  });
}

std::string Wording::Of(const plan::ExpressionPtr& value) const {
  if (const auto* literal = value->As<plan::Literal>()) {
    if (literal->value.is_null()) return "NULL";
    const std::string text = FormatValue(literal->value, value->type);
    return value->type.IsNumeric() || value->type.Is(TypeId::kBoolean) ? text : QuoteString(text);
  }
  if (const auto* column = value->As<plan::ColumnReference>())
    return names_.contains(column->id) ? names_.at(column->id) : "...";
  if (const auto* call = value->As<plan::Call>()) return OfCall(call->function->name, value->children);
  if (value->As<plan::Cast>() != nullptr) return Of(value->children[0]);
  if (const auto* field = value->As<plan::FieldAccess>())
    return Of(value->children[0]) + '.' + value->children[0]->type.fields()[field->index].name;
  if (const auto* subquery = value->As<plan::Subquery>()) {
    const std::string query = fmt::format("(... FROM {})", NamesOfTables(plan::TablesRead(subquery->plan)));
    if (subquery->kind == plan::SubqueryKind::kIn) return Of(value->children[0]) + " IN " + query;
    return subquery->kind == plan::SubqueryKind::kExists ? "EXISTS " + query : query;
  }
  return value->As<plan::Case>() != nullptr ? "CASE ... END" : "...";
}

std::string Wording::OfCall(std::string_view name, const plan::Expressions& arguments) const {
  const bool is_connective = name == "and" || name == "or";
  const bool is_operator = arguments.size() > 1 && (is_connective || name.find_first_of("=<>+-*/%") == 0);
  std::vector<std::string> parts;
  for (const plan::ExpressionPtr& argument : arguments) {
    const bool is_compound = argument->As<plan::Call>() != nullptr && argument->children.size() > 1;
    parts.push_back(is_operator && is_compound ? '(' + Of(argument) + ')' : Of(argument));
  }
  if (is_operator) return fmt::format("{}", fmt::join(parts, fmt::format(" {} ", ToUpper(name))));
  return fmt::format("{}({})", name, fmt::join(parts, ", "));
}

std::string Wording::OfFilter(const plan::ExpressionPtr& condition) const {
  const bool reads_rank =
      std::ranges::any_of(plan::ColumnsIn(condition), [&](plan::ColumnId id) { return ranks_.contains(id); });
  return (reads_rank ? "the deduplication " : "the filter ") + Of(condition);
}

std::string NamesOfTables(const std::vector<plan::TablePtr>& tables) {
  std::set<std::string> names;
  for (const plan::TablePtr& table : tables) {
    const std::span parts(table->name());
    names.insert(fmt::format("{}", fmt::join(parts.last(std::min<size_t>(parts.size(), 2)), ".")));
  }
  return names.empty() ? "its constant rows" : fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace mlv::trace
