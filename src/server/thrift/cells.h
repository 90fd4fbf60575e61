#pragma once

#include <string>

#include "base/data_type.h"
#include "base/time_zone.h"
#include "base/value.h"

namespace mlv::server::thrift {

/// Spells a row for row_sets.h. Each cell is a byte that is 0 for NULL, and else 1 and then an int64_t for a boolean or
/// an integer, a double, or a piece with the text that Spark's Thrift server gives.
void AppendRow(std::string& bytes, const Row& row, const Schema& schema, TimeZone zone);

}  // namespace mlv::server::thrift
