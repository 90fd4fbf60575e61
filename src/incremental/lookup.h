#pragma once

#include "incremental/keys.h"

// Computes only the part of a plan that has some keys, by pushing the keys down to its tables.
namespace mlv::incremental {

/// Returns a subset of the plan's rows that includes every row with one of the keys.
plan::PlanPtr Narrow(const plan::PlanPtr& plan, const Keys& keys, Workspace& workspace);

/// Returns exactly the plan's rows that have one of the keys.
plan::PlanPtr Restrict(const plan::PlanPtr& plan, const Keys& keys, Workspace& workspace);

/// Makes an inner, left, semi or anti join of a few `probes` with `other`, of which it computes only what they can
/// match. `hops` is the Keys::hops of the keys by which the probes were found.
plan::PlanPtr LookupJoin(plan::JoinKind kind, const plan::PlanPtr& probes, const plan::PlanPtr& other,
                         const plan::ExpressionPtr& condition, Workspace& workspace, int hops = 0);

/// Returns the node with `probes` as its first input, whose rows it must treat one by one. Its subqueries are narrowed
/// to what those probes need.
plan::PlanPtr EvaluateOnProbes(const plan::PlanPtr& node, const plan::PlanPtr& probes, Workspace& workspace,
                               int hops = 0);

/// Whether a key over the plan's rows is a column of one of its tables, which a lookup then need not read whole.
bool IsColumnOfTable(const plan::PlanPtr& plan, const plan::ExpressionPtr& key);

/// Whether the expression has a call or a narrowing cast that raises an error for bad values in ANSI mode.
bool RaisesInAnsiMode(const plan::ExpressionPtr& expression);

/// Returns the keys that all the calls of a Window node partition by.
plan::Expressions CommonPartitionKeys(const plan::Window& window);

/// Returns the keys that tell the groups of an Aggregate or Distinct node apart.
plan::Expressions KeysOfGroups(const plan::Plan& node);

}  // namespace mlv::incremental
