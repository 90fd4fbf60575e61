#pragma once

#include <string>

#include "plan/plan.h"

namespace mlv::plan {

/// Spells out what a plan computes. The text does not depend on the ids of columns, on a table's lake or version, or on
/// columns of a table that are not read. So it still names the plan after its query has been bound anew, in any
/// process. Plans that differ only in such ways, or in literals that print alike, have the same text.
std::string Fingerprint(const PlanPtr& plan);

}  // namespace mlv::plan
