#pragma once

#include <string_view>

#include "plan/plan.h"

// Strings compare by their bytes here. So a column to which another engine gave a collation may be selected, counted,
// tested for NULL and cast, and any other use of it is refused.
namespace mlv::plan {

/// Throws kUnsupported for such a use. Otherwise gives the plan.
PlanPtr RefuseCollatedUse(PlanPtr plan);
/// The same for an expression over `columns`.
ExpressionPtr RefuseCollatedUse(ExpressionPtr expression, const Columns& columns);

/// Refuses a `use`, such as "storing", of the collated column.
[[noreturn]] void ThrowCollated(std::string_view use, std::string_view column);

}  // namespace mlv::plan
