#pragma once

#include <string>
#include <string_view>

#include "base/error_code.h"

// Fallbacks for reporting an error without values of rows, when the error has no `without_values` message of its own.
namespace mlv {

/// Whether errors with this code may quote row values. Only those about names, definitions, settings and storage don't.
bool MayQuoteValues(ErrorCode code);

/// Returns a generic description of the error code, which quotes no values.
std::string DescribeWithoutValues(ErrorCode code);

/// Masks the partition values in any paths within `text`: "t/country=FR/1.parquet" becomes "t/country=.../1.parquet".
std::string WithoutPartitionValues(std::string_view text);

}  // namespace mlv
