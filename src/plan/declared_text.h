#pragma once

#include "plan/plan.h"

// Spark's rules for columns of the types CHAR(n) and VARCHAR(n). A column keeps such a type for as long as a query only
// passes it on; whatever is computed from it is a plain STRING.
namespace mlv::plan {

/// Pads with spaces each string that `declared` says is a CHAR. A longer one stays as it is.
ExpressionPtr PadChars(const ExpressionPtr& value, const DataType& declared);

/// The plan's rows with their CHAR columns padded, which not every writer of a table does.
PlanPtr WithPaddedChars(PlanPtr plan);

/// TRUE or FALSE: whether no string in the value is longer than `declared` allows.
ExpressionPtr FitsLengths(const ExpressionPtr& value, const DataType& declared);

/// Where CHAR columns are compared only with one another and with constants, trailing spaces do not count. This pads
/// such operands to one length, and gives any others as they are.
Expressions PadForComparison(Expressions operands);

}  // namespace mlv::plan
