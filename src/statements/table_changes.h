#pragma once

#include "duck/fwd.h"
#include "lake/object.h"
#include "plan/plan.h"

namespace mlv::statements {

/// Plans the change data feed of a table or view: its columns, then `_change_type`, `_commit_version` and
/// `_commit_timestamp`. The one or two bounds are inclusive literals, each a version or a time.
plan::PlanPtr PlanTableChanges(const lake::Object& table, const plan::Expressions& bounds, duck::Database& database);

}  // namespace mlv::statements
