#pragma once

#include <functional>
#include <vector>

#include "plan/plan.h"

namespace mlv::plan {

/// The positions of a key's columns. Empty if there is no key.
using KeyPositions = std::vector<size_t>;

/// Guesses which columns identify a plan's rows, from GROUP BY, `row_number() = 1` and the keys of its tables. It
/// assumes that a join finds at most one partner for each row of its first table, so the caller must verify the key.
KeyPositions FindLikelyKey(const PlanPtr& plan, const std::function<KeyPositions(const TablePtr&)>& key_of_table);

}  // namespace mlv::plan
