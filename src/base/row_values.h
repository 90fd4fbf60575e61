#pragma once

#include <string>
#include <string_view>

#include "base/error_code.h"

// How an error is told without the values of rows, where the code that threw it has not said how.
namespace mlv {

/// False only for the kinds of error that are about names, definitions, settings and storage.
bool MayQuoteValues(ErrorCode code);

/// What went wrong, as far as the code alone says it.
std::string DescribeWithoutValues(ErrorCode code);

/// The path of a data file holds the values of its partition: "t/country=FR/1.parquet" becomes
/// "t/country=.../1.parquet".
std::string WithoutPartitionValues(std::string_view text);

}  // namespace mlv
