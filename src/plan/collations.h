#pragma once

#include <string_view>

#include "plan/plan.h"

// LakeViews compares strings by their bytes. So a column to which another engine gave a collation may be selected,
// counted, tested for NULL and cast, and any other use of it is refused.
namespace mlv::plan {

/// Returns the plan, or throws kUnsupported if it makes any other use of a collated column.
PlanPtr RefuseCollatedUse(PlanPtr plan);
/// Checks an expression over `columns` in the same way.
ExpressionPtr RefuseCollatedUse(ExpressionPtr expression, const Columns& columns);

/// Throws kUnsupported for a `use`, such as "storing", of the collated column.
[[noreturn]] void ThrowCollated(std::string_view use, std::string_view column);

}  // namespace mlv::plan
