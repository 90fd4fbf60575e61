#pragma once

#include <string>

#include "base/data_type.h"
#include "base/time_zone.h"
#include "base/value.h"

namespace mlv::server::livy {

/// Encodes a row as Livy does: an array of JSON values, in which a decimal is a number with all of its digits.
void AppendRow(std::string& json, const Row& row, const Schema& schema, TimeZone zone);

}  // namespace mlv::server::livy
