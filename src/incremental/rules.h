#pragma once

#include <string_view>

#include "incremental/derivation.h"
#include "incremental/inner_joins.h"

// The change of each kind of node. Only a Derivation calls these, and only for a node that reads a changed table.
namespace mlv::incremental {

// row_rules.cpp
Change ChangeOfScan(const plan::PlanPtr& node, Derivation& derivation);
Change ChangeOfUnionAll(const plan::PlanPtr& node, Derivation& derivation);
/// The rule for a node that treats each row of its first input separately, and reads nothing else that has changed.
Change ChangeOfRowwise(const plan::PlanPtr& node, Derivation& derivation);
/// Passes a change of the first input through a node that treats each of its rows separately.
Change PassThrough(const plan::PlanPtr& node, const Change& input);
/// Returns new - old, which is right for any node. `cause` says why no cheaper rule applies, such as "its LIMIT".
Change ChangeByRecomputing(const plan::PlanPtr& node, Derivation& derivation, std::string_view cause);

// clock.cpp
/// For a filter that reads the clock, which stood at `earlier_micros` for the old form.
Change ChangeOfClockFilter(const plan::PlanPtr& node, int64_t earlier_micros, Derivation& derivation);

// join_rules.cpp
Change ChangeOfInnerJoins(const plan::PlanPtr& node, const InnerJoins& joins, Derivation& derivation);
/// The rule for outer, semi and anti joins.
Change ChangeOfJoin(const plan::PlanPtr& node, Derivation& derivation);

// group_rules.cpp
/// The rule for an Aggregate or Distinct node.
Change ChangeOfGroups(const plan::PlanPtr& node, Derivation& derivation);
Change ChangeOfWindow(const plan::PlanPtr& node, Derivation& derivation);
Change ChangeOfSetOperation(const plan::PlanPtr& node, Derivation& derivation);

// subquery_rules.cpp
/// For a node with a subquery that reads a changed table.
Change ChangeWithSubquery(const plan::PlanPtr& node, Derivation& derivation);
Change ChangeOfLateralJoin(const plan::PlanPtr& node, Derivation& derivation);

}  // namespace mlv::incremental
