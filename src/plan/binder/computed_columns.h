#pragma once

#include <algorithm>

#include "plan/expression.h"

namespace mlv::plan {

/// Collects expressions, such as aggregates, that an earlier plan node will compute, with a column for each result.
/// Equivalent expressions share one column.
struct ComputedColumns {
  Expressions expressions;
  Columns columns;

  bool empty() const { return expressions.empty(); }

  /// Returns a reference to the column of an equivalent expression, or null if there is none.
  ExpressionPtr Find(const ExpressionPtr& expression) const {
    for (size_t index = 0; index < expressions.size(); ++index) {
      if (AreEquivalent(expressions[index], expression)) return MakeReference(columns[index]);
    }
    return nullptr;
  }

  ExpressionPtr Add(const ExpressionPtr& expression) {
    if (ExpressionPtr known = Find(expression)) return known;
    expressions.push_back(expression);
    return MakeReference(columns.emplace_back(NewColumn("computed", expression->type)));
  }

  bool IsUsedBy(const ExpressionPtr& expression) const {
    return AnyOf(expression, [&](const Expression& part) {
      const auto* column = part.As<ColumnReference>();
      return column != nullptr && std::ranges::find(columns, column->id, &Column::id) != columns.end();
    });
  }
};

}  // namespace mlv::plan
