#pragma once

#include "plan/binder/expression_binder.h"

namespace mlv::plan {

/// A bound call of a generator such as explode. Over() applies it to the rows of a plan.
struct BoundGenerator {
  Generate node;
  Column element;
  Column position;
  /// The generator's output columns, as expressions over `element` and `position`.
  Names outputs;

  PlanPtr Over(PlanPtr input) const;
};

/// Binds a call of a generator. If `names` is not empty, it renames the output columns.
BoundGenerator BindGenerator(const ast::Expression& call, const std::vector<ast::Identifier>& names,
                             const ExpressionBinder& binder);

/// Renames the columns by a list such as that of `AS t(a, b)`. An empty list changes nothing.
void RenameColumns(Names& columns, const std::vector<ast::Identifier>& names);

}  // namespace mlv::plan
