#pragma once

#include <functional>

#include "incremental/keys.h"

namespace mlv::incremental {

/// Returns a subset of `rows` that includes every row with one of the keys.
using Lookup = std::function<plan::PlanPtr(const plan::PlanPtr& rows, const Keys& keys)>;

/// Whether the plan reads neither the columns of an enclosing query nor the previous step of a recursion.
bool CanBeComputedAlone(const plan::PlanPtr& rows);

/// Whether the node evaluates a subquery, or is a lateral join, so that NarrowSubqueries may be of use.
bool EvaluatesSubquery(const plan::Plan& node);

/// Returns a form of the node that is valid only for `probes`, which are held rows of its first input. Its subqueries
/// read only what `lookup` finds for the keys that correlate them with those rows.
plan::PlanPtr NarrowSubqueries(const plan::PlanPtr& node, const HeldRows& probes, Workspace& workspace,
                               const Lookup& lookup);

}  // namespace mlv::incremental
