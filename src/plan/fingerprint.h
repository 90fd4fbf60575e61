#pragma once

#include <string>

#include "plan/plan.h"

namespace mlv::plan {

/// Spells out what a plan computes. Two plans have the same text only if they give the same rows over the same tables.
/// The text does not depend on the ids of columns, on a table's version, or on columns of a table that are not read. So
/// it still names the plan after its query has been bound anew, in any process.
std::string Fingerprint(const PlanPtr& plan);

}  // namespace mlv::plan
