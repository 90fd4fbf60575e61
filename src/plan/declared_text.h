#pragma once

#include "plan/plan.h"

// Spark's rules for columns of the types CHAR(n) and VARCHAR(n). A column keeps such a type for as long as a query only
// passes it on; whatever is computed from it is a plain STRING.
namespace mlv::plan {

/// Pads with spaces each string that `declared` says is a CHAR. A longer one stays as it is.
ExpressionPtr PadChars(const ExpressionPtr& value, const DataType& declared);

/// Pads the plan's CHAR columns with spaces, since not every writer of a table stores them padded.
PlanPtr WithPaddedChars(PlanPtr plan);

/// Builds a condition, never NULL, that no string within the value is longer than `declared` allows.
ExpressionPtr FitsLengths(const ExpressionPtr& value, const DataType& declared);

/// Pads the operands of a comparison to one length if they are all CHAR columns and constants, since trailing spaces do
/// not count there. Any other operands are returned unchanged.
Expressions PadForComparison(Expressions operands);

}  // namespace mlv::plan
