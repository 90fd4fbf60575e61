#pragma once

#include "incremental/keys.h"

// Computes only the part of a plan that has some keys, by pushing the keys down to its tables.
namespace mlv::incremental {

/// Some of the plan's rows, among them all that have one of the keys.
plan::PlanPtr Narrow(const plan::PlanPtr& plan, const Keys& keys, Workspace& workspace);

/// Exactly the plan's rows that have one of the keys.
plan::PlanPtr Restrict(const plan::PlanPtr& plan, const Keys& keys, Workspace& workspace);

/// An inner, left, semi or anti join whose left input has few rows. Of the right, it computes what they can match.
/// `hops` is that of the keys by which the few were found.
plan::PlanPtr LookupJoin(plan::JoinKind kind, const plan::PlanPtr& probes, const plan::PlanPtr& other,
                         const plan::ExpressionPtr& condition, Workspace& workspace, int hops = 0);

/// The node, which treats each row of its first input alone, over a few such rows. Its subqueries compute what those
/// need.
plan::PlanPtr EvaluateOnProbes(const plan::PlanPtr& node, const plan::PlanPtr& probes, Workspace& workspace,
                               int hops = 0);

/// Whether a key over the plan's rows is a column of one of its tables, which a lookup then need not read whole.
bool IsColumnOfTable(const plan::PlanPtr& plan, const plan::ExpressionPtr& key);

bool RaisesInAnsiMode(const plan::ExpressionPtr& expression);

/// What all the calls of a Window node partition by.
plan::Expressions CommonPartitionKeys(const plan::Window& window);
/// The positions of the keys that every grouping set has.
std::vector<size_t> CommonGroupKeys(const plan::Aggregate& aggregate);

/// The keys that tell the groups of an Aggregate or Distinct node apart.
plan::Expressions KeysOfGroups(const plan::Plan& node);

}  // namespace mlv::incremental
