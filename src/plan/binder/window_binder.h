#pragma once

#include "plan/binder/expression_binder.h"

namespace mlv::plan {

/// A bound window specification, which is the part after OVER.
struct BoundWindow {
  WindowCall call;
  /// The keys of PARTITION BY, followed by those of ORDER BY.
  Expressions keys;
};

/// Resolves `OVER w` through the WINDOW clause. A specification that is not a name is returned unchanged.
const ast::WindowSpecification& FollowWindowName(const ast::WindowSpecification& written,
                                                 const std::vector<ast::NamedWindow>& named_windows);

BoundWindow BindWindow(const ast::WindowSpecification& written, const std::vector<ast::NamedWindow>& named_windows,
                       const ExpressionBinder& binder);

/// Builds the WindowCall that computes `function`, which is an AggregateCall, over the window.
ExpressionPtr ApplyWindow(const ExpressionPtr& function, const BoundWindow& window);

}  // namespace mlv::plan
