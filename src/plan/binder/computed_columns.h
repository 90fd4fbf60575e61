#pragma once

#include <algorithm>
#include <optional>

#include "plan/expression.h"

namespace mlv::plan {

/// Whether the expression refers to any of `columns`. It does not look into the plans of subqueries.
inline bool MentionsAny(const ExpressionPtr& expression, const Columns& columns) {
  return AnyOf(expression, [&](const Expression& part) {
    const auto* column = part.As<ColumnReference>();
    return column != nullptr && std::ranges::find(columns, column->id, &Column::id) != columns.end();
  });
}

/// Collects expressions, such as aggregates, that an earlier plan node will compute, with a column for each result.
/// Equivalent expressions share one column.
struct ComputedColumns {
  Expressions expressions;
  Columns columns;

  bool empty() const { return expressions.empty(); }

  /// Returns the position of an equivalent expression, if there is one.
  std::optional<size_t> IndexOf(const ExpressionPtr& expression) const {
    for (size_t index = 0; index < expressions.size(); ++index) {
      if (AreEquivalent(expressions[index], expression)) return index;
    }
    return std::nullopt;
  }

  /// Returns a reference to the column of an equivalent expression, or null if there is none.
  ExpressionPtr Find(const ExpressionPtr& expression) const {
    const std::optional<size_t> index = IndexOf(expression);
    return index ? MakeReference(columns[*index]) : nullptr;
  }

  ExpressionPtr Add(const ExpressionPtr& expression) {
    if (ExpressionPtr known = Find(expression)) return known;
    expressions.push_back(expression);
    return MakeReference(columns.emplace_back(NewColumn("computed", expression->type)));
  }

  bool IsUsedBy(const ExpressionPtr& expression) const { return MentionsAny(expression, columns); }
};

}  // namespace mlv::plan
