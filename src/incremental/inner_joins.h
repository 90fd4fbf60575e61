#pragma once

#include <optional>
#include <vector>

#include "incremental/workspace.h"
#include "plan/plan.h"

namespace mlv::incremental {

/// Neighbouring inner joins and filters as one join of several inputs. As written, `FROM a, b, c WHERE ...` is a
/// product; in this form it can be joined outward from whichever input is small.
struct InnerJoins {
  std::vector<plan::PlanPtr> inputs;
  /// The conditions that each read several inputs. A condition on a single input has become a filter on that input.
  plan::Expressions conditions;
};

/// Flattens the node. Returns nothing unless it joins two or more inputs. A condition with a subquery ends the
/// flattening.
std::optional<InnerJoins> AsInnerJoins(const plan::PlanPtr& node);

/// Joins all the inputs, starting at `first` and looking up the matching rows of each next one. The result has the
/// columns of all inputs, in any order. For `hops`, see Keys::hops.
plan::PlanPtr JoinOutward(InnerJoins joins, size_t first, Workspace& workspace, int hops = 0);

/// Moves the terms with subqueries out of a filter or inner join, into a filter of their own above it. Returns null if
/// there is nothing to separate.
plan::PlanPtr SeparateSubqueryTerms(const plan::PlanPtr& node);

}  // namespace mlv::incremental
