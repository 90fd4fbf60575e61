#pragma once

#include <string>

#include "base/data_type.h"
#include "base/time_zone.h"
#include "base/value.h"

namespace mlv::server::thrift {

/// Encodes a row for row_sets.h. Each cell starts with a byte that is 0 for NULL and otherwise 1. The value follows: an
/// int64_t for a boolean or an integer, a double, or a piece with the text that Spark's Thrift server gives.
void AppendRow(std::string& bytes, const Row& row, const Schema& schema, TimeZone zone);

}  // namespace mlv::server::thrift
