#pragma once

#include <functional>

#include "incremental/keys.h"

namespace mlv::incremental {

/// Gives some of the rows, among them all that have one of the keys.
using Lookup = std::function<plan::PlanPtr(const plan::PlanPtr& rows, const Keys& keys)>;

/// Whether the node evaluates a subquery, or is a lateral join, so that NarrowSubqueries may be of use.
bool EvaluatesSubquery(const plan::Plan& node);

/// The node, for use on no other rows of its first input than `probes`, which are held. Its subqueries then read only
/// what `lookup` finds for the keys by which they are tied to those rows.
plan::PlanPtr NarrowSubqueries(const plan::PlanPtr& node, const HeldRows& probes, Workspace& workspace,
                               const Lookup& lookup);

}  // namespace mlv::incremental
